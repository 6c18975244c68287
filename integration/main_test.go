//go:build linux

package integration

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

type notes = rig.Notes

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == agentArgument {
		serveOrders()
		return
	}
	_ = flag.Set("test.parallel", "6") // they mostly wait; the command line still overrides it
	rig.Main(m)
}

// inSync returns two machines that are not mounted, and have both synced the same notes.
func inSync(t *testing.T, store rig.Store, start notes) (a, b *rig.Machine) {
	t.Helper()
	a, b = rig.Pair(t, store)
	a.WriteAll(start)
	rig.Sync(a, b)
	return a, b
}

// mountQuietly mounts machines that push only when told to, so a test decides who has seen what.
func mountQuietly(machines ...*rig.Machine) {
	for _, m := range machines {
		m.Must("config", "sync.auto_push", "false")
		m.Mount()
	}
}

// mountedOrNot runs a scenario on plain directories and again on mounts. They are on a disk, because
// what a scan learns from a file's inode and times depends on the file system.
func mountedOrNot(t *testing.T, start notes, scenario func(t *testing.T, a, b *rig.Machine)) {
	t.Parallel()
	for _, mode := range []string{"Plain", "Mounted"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			a, b := rig.NewProject(t).OnDisk().Pair(rig.Folder(t))
			a.WriteAll(start)
			rig.Sync(a, b)
			if mode == "Mounted" {
				mountQuietly(a, b)
			}
			scenario(t, a, b)
		})
	}
}

// exchange gives each of two machines what the other has.
func exchange(a, b *rig.Machine) { rig.Sync(a, b, a) }

func wantOnBoth(t *testing.T, a, b *rig.Machine, files notes) {
	t.Helper()
	a.Want(files)
	b.Want(files)
}

// wantConflict checks that each machine has its own text as the note, and the other's beside it.
func wantConflict(t *testing.T, a, b *rig.Machine, stem, onA, onB string) {
	t.Helper()
	a.Want(notes{stem + ".md": onA, stem + ".conflict.md": onB})
	b.Want(notes{stem + ".md": onB, stem + ".conflict.md": onA})
}

func wantMentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// wantLines checks that text has these lines, once each, in any order.
func wantLines(t *testing.T, text string, want []string) {
	t.Helper()
	surplus := map[string]int{}
	for line := range strings.Lines(text) {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	for line, n := range surplus {
		if n != 0 {
			t.Errorf("%q is there %d times", line, strings.Count("\n"+text, "\n"+line))
		}
	}
}

// wantPlainHistory checks that a note has n revisions in one line of descent, none empty or a deletion.
func wantPlainHistory(t *testing.T, m *rig.Machine, note string, n int) []rig.Revision {
	t.Helper()
	log := m.Log(note)
	plain := len(log) == n
	for i, rev := range log {
		plain = plain && !rev.Deleted && rev.Size > 0 && (i == n-1 || slices.Equal(rev.Parents, []string{log[i+1].ID}))
	}
	if !plain {
		t.Fatalf("want %d revisions, each upon the last:\n%s", n, m.Must("log", note))
	}
	return log
}
