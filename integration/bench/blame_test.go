//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// BenchmarkBlame times blame of a note of which each revision adds a line and rewrites another.
func BenchmarkBlame(b *testing.B) {
	rig.NeedFUSE(b)
	revisions, m := sized(1000), rig.NewProject(b).Machine("a")
	m.Mount()
	var lines []string
	var commits strings.Builder
	for i := range revisions {
		lines = append(lines, "")
		for _, at := range []int{i * 7 % len(lines), i} {
			lines[at] = fmt.Sprintf("- Lesson %d, from run %d: wait for the migrations before switching the traffic.\n", at, i)
		}
		text := strings.Join(lines, "")
		m.Write("lessons.md", text)
		fmt.Fprintf(&commits, "commit refs/heads/notes\ncommitter A <a@example.com> %d +0000\ndata 0\nM 644 inline lessons.md\ndata %d\n%s\n", i+1, len(text), text)
	}
	importing := m.Command("git", "fast-import", "--quiet")
	importing.Stdin = strings.NewReader(commits.String())
	run(b, importing)
	if got := strings.Count(m.Must("log", "lessons.md"), "\n"); got != revisions {
		b.Fatalf("the note has %d revisions", got)
	}
	m.Unmount()
	var ours, theirs sample
	for range 5 {
		ours.add(run(b, m.Command("ohmem", "blame", "lessons.md")))
		theirs.add(run(b, m.Command("git", "blame", "notes", "--", "lessons.md")))
	}
	work := fmt.Sprintf("`blame` of a note with %s revisions and as many lines, unmounted", count(revisions))
	report(b, row{work: work, ours: ours.median(), peer: "git blame", theirs: theirs.median(), limit: elapsed(time.Second)})
}
