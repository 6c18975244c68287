//go:build linux

package accidents

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

type notes = rig.Notes

const (
	exitFailed      = 1
	exitConflicts   = 3
	exitOff         = 4
	exitSignIn      = 5
	exitDecision    = 6
	exitReadOnly    = 7
	exitUnreachable = 8
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly wait; the command line still overrides it
	rig.Main(m)
}

// alone returns a machine of a new project that has synced these notes.
func alone(t *testing.T, store rig.Store, start notes) *rig.Machine {
	t.Helper()
	a := rig.NewProject(t).Machine("a")
	a.Login(store)
	a.WriteAll(start)
	rig.Sync(a)
	return a
}

// inSync returns two machines that have both synced these notes.
func inSync(t *testing.T, store rig.Store, start notes) (a, b *rig.Machine) {
	t.Helper()
	a, b = rig.Pair(t, store)
	a.WriteAll(start)
	rig.Sync(a, b)
	return a, b
}

// publish saves a note and syncs.
func publish(m *rig.Machine, name, text string) {
	m.Write(name, text)
	rig.Sync(m)
}

// in returns the same machine, working in another directory.
func in(m *rig.Machine, dir string) *rig.Machine {
	moved := *m
	moved.Dir = dir
	return &moved
}

func overEveryStore(t *testing.T, scenario func(*testing.T, rig.Store)) {
	t.Parallel()
	for kind, newStore := range rig.Kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			scenario(t, newStore(t))
		})
	}
}

// numbered returns n small notes, every third in a folder.
func numbered(n int) notes {
	all := notes{}
	for i := range n {
		name := fmt.Sprintf("%02d.md", i)
		if i%3 == 0 {
			name = "folder/" + name
		}
		all[name] = fmt.Sprintf("note %d\n", i)
	}
	return all
}

// with returns base with changes made to it.
func with(base, changes notes) notes {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

func wantMentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func awaitState(m *rig.Machine, state string) rig.Status {
	return m.AwaitStatus(func(s rig.Status) bool { return s.State == state })
}

// awaitStopped waits until a mount has recorded some saves, and is in a state in which it sends nothing.
// The engine's tests show, on a fake clock, that no length of time takes it out of one.
func awaitStopped(m *rig.Machine, state string, pending int) {
	m.AwaitStatus(func(s rig.Status) bool { return s.State == state && s.Pending == pending })
}

// wantHeld checks the reason of every held note.
func wantHeld(t *testing.T, m *rig.Machine, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, held := range m.Status().Held {
		if got[held.Path] = held.Reason; held.Detail == "" || held.Hint == "" {
			t.Errorf("%+v lacks a cause or a way out", held)
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%s holds %v, want %v", m.Name, got, want)
	}
}

// backups counts the notes in a machine's backups.
func backups(m *rig.Machine) int {
	return len(slices.DeleteFunc(m.Backups().Names(), func(name string) bool { return !strings.HasSuffix(name, ".md") }))
}

func wantNoDeletion(t *testing.T, m *rig.Machine) {
	t.Helper()
	if slices.ContainsFunc(m.Log(), func(r rig.Revision) bool { return r.Deleted }) {
		t.Errorf("%s knows of a deletion:\n%s", m.Name, m.Must("log"))
	}
}
