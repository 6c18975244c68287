//go:build linux

package integration

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"testing"

	"ohmem/integration/internal/rig"
)

// No clock is read here. A reader that was asked after the first folder was made, and that answered
// before the last was, cannot have waited for the whole of the work. How long it waits is for the benchmarks.
func TestReadersAnswerInTheMiddleOfBulkWork(t *testing.T) {
	t.Parallel()
	const pull = `ohmem sync on; ohmem sync`
	for name, c := range map[string]struct{ before, work string }{
		"Pull":    {"", pull},
		"Restore": {pull + `; rm -r "$M"/topic-*; ohmem status`, `ohmem restore --deleted`},
	} {
		t.Run(name, func(t *testing.T) {
			store, project, many := rig.Folder(t), rig.NewProject(t), rig.Generate(2000)
			a := project.Machine("a")
			a.Login(store)
			a.WriteAll(many)
			rig.Sync(a)

			// A reader that gets no processor in time proves nothing, so the work is done again for it.
			waiting := []string{`ohmem status`, `ohmem index`, `cat "$M/mine.md"`}
			for try := 0; try < 5 && len(waiting) > 0; try++ {
				b := project.Machine("b")
				b.Login(store)
				b.Write("mine.md", "mine\n")
				b.Must("sync", "off")
				waiting = keptWaiting(t, b, c.before, c.work, waiting, len(many))
			}
			if len(waiting) > 0 {
				t.Errorf("%q never answered part-way", waiting)
			}
		})
	}
}

// keptWaiting mounts and runs two scripts, the second of which writes so many generated notes. It returns
// the readers of which no run both began and ended with only some of them written.
func keptWaiting(t *testing.T, m *rig.Machine, before, work string, readers []string, all int) []string {
	plain, err := os.OpenRoot(m.Path("")) // opened before the mount covers it, so looking never waits
	rig.Check(t, err)
	defer plain.Close()
	m.Mount()
	m.Sh(before)

	var reading sync.WaitGroup
	folders := all / rig.NotesPerFolder
	answered, ended := make([]bool, len(readers)), make(chan struct{})
	for i, reader := range readers {
		reading.Go(func() { answered[i] = answersPartWay(t, m, reader, plain.FS(), folders, ended) })
	}
	r := rig.Finish(m.Command("sh", "-ec", work))
	close(ended)
	reading.Wait()
	if got := count(plain.FS(), "topic-*/*.md"); r.Code != 0 || got != all {
		t.Fatalf("`%s` wrote %d notes of %d, and exited %d: %s", work, got, all, r.Code, r.Stderr)
	}
	m.Unmount("--no-push")
	return slices.DeleteFunc(slices.Clone(readers), func(reader string) bool { return answered[slices.Index(readers, reader)] })
}

func answersPartWay(t *testing.T, m *rig.Machine, reader string, plain fs.FS, folders int, ended <-chan struct{}) bool {
	for {
		select {
		case <-ended:
			return false
		default:
		}
		begun := count(plain, "topic-*") > 0
		if r := rig.Finish(m.Command("sh", "-ec", reader)); r.Code != 0 {
			t.Errorf("`%s`: %v", reader, r)
			return false
		}
		if begun && count(plain, "topic-*") < folders {
			return true
		}
	}
}

func count(plain fs.FS, pattern string) int {
	names, _ := fs.Glob(plain, pattern)
	return len(names)
}
