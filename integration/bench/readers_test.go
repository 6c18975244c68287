//go:build linux

package bench

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/integration/internal/rig"
)

// BenchmarkReadersDuringBulkWork measures how long a mount keeps its users waiting while it works on
// every note. The store is a folder, since time spent on a network would only flatter the share.
func BenchmarkReadersDuringBulkWork(b *testing.B) {
	notes := corpus(b, sized(10000))
	source, m := inSync(b, rig.Folder(b), rig.Notes{notePolled: "in use\n"})
	fill(b, source.Path(""), notes)
	run(b, source.Command("ohmem", "sync"))
	m.Must("sync", "off")
	m.Mount()
	during := func(work, script string, target float64) {
		whole, waits := waitsDuring(b, m, script)
		for i, r := range readers {
			report(b, row{
				work: fmt.Sprintf("longest %s during %s of %s notes", r.name, work, count(len(notes))),
				ours: waits[i].worst(), peer: "the whole", theirs: whole, ratio: target,
			})
		}
	}
	wantNotes := func(n int) {
		if got := m.Status().Notes; got != n+1 {
			b.Fatalf("the vault has %d notes, want %d", got, n+1)
		}
	}

	during("a pull", `ohmem sync on; ohmem sync`, 0.1)
	wantNotes(len(notes))
	reportReadersAlone(b, m, len(notes))
	during("`log`", `ohmem log >/dev/null`, 0)

	run(b, m.Command("find", m.Path(""), "-name", "*.md", "!", "-name", notePolled, "-delete"))
	run(b, m.Command("ohmem", "sync", "--confirm-deletes"))
	wantNotes(0)
	during("`restore --deleted`", `ohmem restore --deleted`, 0)
	wantNotes(len(notes))
	run(b, m.Command("ohmem", "sync"))
	during("`gc`", `ohmem gc --keep 0s`, 0)

	m = plain(b)
	m.Write(notePolled, "in use\n")
	m.Mount()
	m.Env = []string{"NOTES=" + source.Path("")}
	during("`import`", `ohmem import "$NOTES"`, 0)
	wantNotes(len(notes))
}

const notePolled = "note-in-use.md"

// readers are what a user or an agent does meanwhile.
var readers = []struct {
	name string
	use  func(*rig.Machine) error
}{
	{"`status`", func(m *rig.Machine) error { return m.Command("ohmem", "status").Run() }},
	{"`index`", func(m *rig.Machine) error { return m.Command("ohmem", "index").Run() }},
	{"read and save", func(m *rig.Machine) error {
		text, err := os.ReadFile(m.Path(notePolled))
		if err != nil {
			return err
		}
		return os.WriteFile(m.Path(notePolled), append(text, "more\n"...), 0o644)
	}},
}

// readerPause keeps the readers from taking the processors that the work needs.
const readerPause = 100 * time.Millisecond

// waitsDuring times a script, and every call that each reader makes while it runs.
func waitsDuring(b *testing.B, m *rig.Machine, script string) (whole figure, waits []sample) {
	waits = make([]sample, len(readers))
	working, stop := context.WithCancel(b.Context())
	defer stop()
	var reading errgroup.Group
	for i, r := range readers {
		reading.Go(func() (err error) {
			for err == nil && (len(waits[i]) == 0 || working.Err() == nil) {
				waits[i].add(timed(func() { err = r.use(m) }))
				time.Sleep(readerPause)
			}
			return err
		})
	}
	whole = run(b, m.Command("sh", "-ec", script))
	stop()
	rig.Check(b, reading.Wait())
	return whole, waits
}

// reportReadersAlone gives the part of a wait that is the reader's own work.
func reportReadersAlone(b *testing.B, m *rig.Machine, notes int) {
	for _, r := range readers {
		var times sample
		for range 3 {
			times.add(timed(func() { rig.Check(b, r.use(m)) }))
		}
		report(b, row{work: fmt.Sprintf("%s with no other work, %s notes", r.name, count(notes)), ours: times.median()})
	}
}
