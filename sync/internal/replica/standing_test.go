package replica

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ohmem/sync/internal/note"
)

// disputing returns two replicas that share three notes and a published conflict on c.md. The other
// side comes first in the log, so that nothing is right by accident of order.
func disputing(t *testing.T) (here, there bench) {
	here, there = newBench(t, plainDisk), newBench(t, plainDisk)
	for _, file := range []string{"a.md", "b.md", "c.md"} {
		here.save(file, file+"\n")
	}
	here.publish(there)
	here.save("c.md", "mine\n")
	here.settle()
	there.save("c.md", "theirs\n")
	there.publish(here)
	return here, there
}

// files returns the text of each file, by name.
func (b bench) files() map[string]string {
	entries, err := os.ReadDir(b.root)
	b.ok(err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = b.read(entry.Name())
	}
	return files
}

// standing describes the files, and the revision that each side of a conflict is.
func (b bench) standing() string {
	sides := map[string]note.ID{}
	for _, c := range b.Conflicts() {
		for _, side := range c.Sides {
			sides[side.File] = side.Fact.ID
		}
	}
	return fmt.Sprintf("%q %v", b.files(), sides)
}

func (b bench) wantStanding(want string) {
	b.t.Helper()
	if got := b.standing(); got != want {
		b.t.Errorf("stands at\n%s, want\n%s", got, want)
	}
}

// loseInTurn loses groups of files, and records each group before the next goes.
func (b bench) loseInTurn(lose func(bench, string), groups ...[]string) {
	for _, group := range groups {
		for _, file := range group {
			lose(b, file)
		}
		b.settle()
	}
}

func removeUnseen(b bench, file string) { b.ok(os.Remove(filepath.Join(b.root, file))) }

func (b bench) wipe() { b.loseInTurn(removeUnseen, slices.Sorted(maps.Keys(b.files()))) }

func (b *bench) restart() {
	b.ok(b.Close())
	again, err := Open(b.parts)
	b.ok(err)
	b.Replica = again
}

func (b *bench) restoreDeleted() {
	_, err := b.RestoreDeleted("", false)
	b.ok(err)
}
