//go:build linux

package integration

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

// No clock is read here. A reader that was asked after the first folder was made, and that answered
// before the last was, cannot have waited for the whole of the work. How long it waits is for the benchmarks.
func TestReadersAnswerInTheMiddleOfBulkWork(t *testing.T) {
	t.Parallel()
	const pull = `ohmem sync on; ohmem sync`
	for name, c := range map[string]struct {
		before []string
		work   string
	}{
		"Pull":    {nil, pull},
		"Restore": {[]string{pull, `rm -r "$M"/topic-*`, `ohmem status`}, `ohmem restore --deleted`},
	} {
		t.Run(name, func(t *testing.T) {
			store, project, many := rig.Folder(t), rig.NewProject(t), rig.Generate(2000)
			a := project.Machine("a")
			a.Login(store)
			a.WriteAll(many)
			prepare(t, a, `ohmem sync`)

			// A reader that gets no processor in time proves nothing, so the work is done again for it.
			waiting := []string{`ohmem status`, `ohmem index`, `cat "$M/mine.md"`}
			for try := 0; try < 5 && len(waiting) > 0; try++ {
				b := project.Machine("b")
				b.Login(store)
				b.Write("mine.md", "mine\n")
				b.Must("sync", "off")
				// These run unmounted. Through a mount, each of thousands of removals waits its turn for a busy processor.
				prepare(t, b, c.before...)
				waiting = keptWaiting(t, b, c.work, waiting, len(many))
			}
			if len(waiting) > 0 {
				t.Errorf("%q never answered part-way", waiting)
			}
		})
	}
}

// keptWaiting mounts and runs a script that writes so many generated notes. It returns the readers that
// were asked as the notes began to appear, and answered only when every folder was there.
func keptWaiting(t *testing.T, m *rig.Machine, work string, readers []string, all int) []string {
	plain, err := os.OpenRoot(m.Path("")) // opened before the mount covers it, so looking never waits
	rig.Check(t, err)
	defer plain.Close()
	m.Mount()

	var reading sync.WaitGroup
	folders := make([]int, len(readers))
	for i, reader := range readers {
		reading.Go(func() { folders[i] = foldersOnAnswering(t, m, reader, plain) })
	}
	r := rig.Finish(m.Command("sh", "-ec", work))
	reading.Wait()
	if got, _ := fs.Glob(plain.FS(), "topic-*/*.md"); r.Code != 0 || len(got) != all {
		t.Fatalf("`%s` wrote %d notes of %d, and exited %d: %s", work, len(got), all, r.Code, r.Stderr)
	}
	m.Unmount("--no-push")
	made, _ := fs.Glob(plain.FS(), "topic-*")
	return slices.DeleteFunc(slices.Clone(readers), func(reader string) bool { return folders[slices.Index(readers, reader)] < len(made) })
}

// foldersOnAnswering runs a reader once the first generated folder is there, and counts them when it ends.
func foldersOnAnswering(t *testing.T, m *rig.Machine, reader string, plain *os.Root) int {
	dir, err := plain.Open(".")
	if err != nil {
		t.Error(err)
		return 0
	}
	defer dir.Close()
	cmd := inOwnSession(m, `
		until set -- /dev/fd/3/topic-*; [ -d "$1" ]; do sleep 0.02; done
		`+reader+` >/dev/null
		set -- /dev/fd/3/topic-*; echo $#`)
	cmd.ExtraFiles = []*os.File{dir}
	r := rig.Finish(cmd)
	folders, err := strconv.Atoi(strings.TrimSpace(r.Stdout))
	if r.Code != 0 || err != nil {
		t.Errorf("`%s`: %v", reader, r)
	}
	return folders
}

// prepare runs scripts that handle every note, each within a time limit of its own.
func prepare(t *testing.T, m *rig.Machine, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if r := rig.Finish(inOwnSession(m, script)); r.Code != 0 {
			t.Fatalf("`%s`: %v", script, r)
		}
	}
}

// inOwnSession gives a script the daemon's share of the processors. Linux divides them among sessions, and
// all the other tests run in one.
func inOwnSession(m *rig.Machine, script string) *exec.Cmd {
	cmd := m.Command("sh", "-ec", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
