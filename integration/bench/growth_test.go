//go:build linux

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// BenchmarkPeakMemory gives the most that one command had resident while it worked on every note.
func BenchmarkPeakMemory(b *testing.B) {
	notes := corpus(b, sized(50_000))
	first, second := rig.Pair(b, rig.Folder(b))
	fill(b, first.Path(""), notes)
	peak := func(work string, m *rig.Machine, args ...string) {
		// The kernel counts the memory of this process, from before the exec, against a child of its own.
		cmd := m.Command("time", append([]string{"-f", "%M", "-o", m.Home + "/peak", "ohmem"}, args...)...)
		took := run(b, cmd)
		work = fmt.Sprintf("%s of %s notes", work, count(len(notes)))
		report(b, row{work: "peak memory in " + work, ours: kilobytesIn(b, m.Sh(`cat "$1"`, m.Home+"/peak")), limit: megabytes(400)}, row{work: work, ours: took})
	}
	peak("a push", first, "sync")
	peak("a pull", second, "sync")
	run(b, second.Command("find", second.Path(""), "-name", "*.md", "-delete"))
	peak("a restore", second, "restore", "--deleted")
	second.Want(notes)
	first.Sh(`cd "$M"; mkdir .moved; mv -- * .moved; mv .moved moved`)
	peak("a move", first, "sync")
	if name := notes.Names()[0]; first.MovedFrom("moved/"+name) != name {
		b.Fatal("the move was not recorded as one")
	}
}

func kilobytesIn(b *testing.B, text string) figure {
	kB, err := strconv.Atoi(strings.Fields(text)[0])
	rig.Check(b, err)
	return megabytes(float64(kB) * 1024 / 1e6)
}

// BenchmarkGrowth gives the room that the history of one large note takes on a mount.
func BenchmarkGrowth(b *testing.B) {
	var text string
	for notes, i := rig.RealNotes(b), 0; len(text) < 900_000; i++ {
		text += notes[notes.Names()[i%len(notes)]]
	}
	m, appends := plain(b), sized(500)
	m.Write("big.md", text[:900_000])
	m.Status()
	m.Mount()
	for i := range appends {
		m.Sh(`echo "- appended line $1" >>"$M/big.md"; ohmem status`, strconv.Itoa(i))
	}
	size := kilobytesIn(b, m.Sh(`du -sk "$1"/memory-sync/*/cache`, m.Home))
	log, want := m.Log("big.md"), m.Read("big.md")
	if len(log) != appends+1 {
		b.Fatalf("there are %d revisions", len(log))
	}
	for _, rev := range log {
		if m.Must("show", "big.md@"+rev.ID) != want {
			b.Fatalf("revision %s has the wrong text", rev.ID)
		}
		want = want[:max(0, strings.LastIndex(want, "- appended line"))]
	}
	report(b, row{work: fmt.Sprintf("the cache after %d short appends to a 900 KB note", appends), ours: size, limit: megabytes(20)})
}
