package merge

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func fill(size int, next func(i int) string) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		b.WriteString(next(i))
	}
	return b.String()[:size]
}

// BenchmarkMerge times each shape beside git merge-file, whose figure includes
// starting a process.
func BenchmarkMerge(b *testing.B) {
	const mib = 1 << 20
	w := newWriter(1, 1<<30)
	item := func(int) string { return "- " + w.words() + "\n" }
	entry := func(i int) string { return fmt.Sprintf("- 2026-01-01 %02d:%02d status: %s\n", i/60%24, i%60, w.word()) }
	short := func(int) string { return w.word() + "\n" }
	word := func(int) string { return w.word() + " " }
	small, large := fill(8<<10, item)+"\n", fill(mib-100, item)+"\n"
	for _, c := range []struct{ name, base, ours, theirs string }{
		{"typical", small, small + item(0), item(0) + small + item(0)},
		{"large", large, large + item(0), item(0) + large},
		{"nothing in common", fill(mib, item), fill(mib, item), fill(mib, item)},
		{"nothing in common and no base", "", fill(mib, item), fill(mib, item)},
		{"many additions", small, small + fill(mib-9<<10, item), small + fill(mib-9<<10, item)},
		{"a log", entry(0), entry(0) + fill(mib, entry), entry(0) + fill(mib, entry)},
		{"short lines", fill(mib, short), fill(mib, short), fill(mib, short)},
		{"one line", fill(mib, word), fill(mib, word), fill(mib, word)},
	} {
		b.Run(c.name+"/ohmem", func(b *testing.B) {
			for b.Loop() {
				_, _ = Strict.Merge([]byte(c.base), []byte(c.ours), []byte(c.theirs))
			}
		})
		b.Run(c.name+"/git", func(b *testing.B) { benchmarkGit(b, c.ours, c.base, c.theirs) })
	}
}

func benchmarkGit(b *testing.B, versions ...string) {
	args := gitArguments(b, versions...)
	for b.Loop() {
		git := exec.Command("git", args...)
		if err := git.Run(); git.ProcessState == nil {
			b.Skip(err)
		}
	}
}
