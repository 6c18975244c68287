package replica

import (
	"os"
	"path/filepath"
	"testing"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/settle"
	"ohmem/sync/internal/worktree"
)

const memoryIndex = "MEMORY.md"

func keepingPlaceholder(t *testing.T, wrap func(*disk.Dir) worktree.Dir) bench {
	b := newBench(t, wrap)
	b.ok(b.KeepPlaceholder(true))
	b.wantNames(memoryIndex)
	return b
}

func (b bench) wantNames(want ...string) {
	b.t.Helper()
	entries, err := os.ReadDir(b.root)
	b.ok(err)
	if len(entries) != len(want) {
		b.t.Fatalf("the directory has %v, want %q", entries, want)
	}
	for i, entry := range entries {
		if entry.Name() != want[i] {
			b.t.Errorf("the directory has %v, want %q", entries, want)
		}
	}
}

// A swapper is a disk with another way to exchange files.
type swapper struct {
	*disk.Dir
	exchange func(a, b string) error
}

func (s swapper) Exchange(a, b string) error { return s.exchange(a, b) }

func TestThePlaceholderIsNeverSentAndGivesWayToANote(t *testing.T) {
	for name, wrap := range map[string]func(*disk.Dir) worktree.Dir{
		"by exchange": plainDisk,
		"in steps": func(d *disk.Dir) worktree.Dir {
			return swapper{d, func(_, _ string) error { return disk.ErrPlainRenames }}
		},
	} {
		t.Run(name, func(t *testing.T) {
			here, there := keepingPlaceholder(t, wrap), keepingPlaceholder(t, plainDisk)
			here.wantPublished(there)
			there.save(memoryIndex, "- tea\n")
			there.wantPublished(here, memoryIndex)
			here.wantFile(memoryIndex, "- tea\n")
			here.wantPublished(there)
			here.wantNames(memoryIndex)
		})
	}
}

func TestASaveIntoThePlaceholderAsANoteArrivesIsKept(t *testing.T) {
	var here bench
	here = keepingPlaceholder(t, func(d *disk.Dir) worktree.Dir {
		return swapper{d, func(a, b string) error {
			if stat, _ := d.Stat(memoryIndex); stat.Size == 0 {
				here.save(memoryIndex, "- coffee\n")
			}
			return d.Exchange(a, b)
		}}
	})
	there := newBench(t, plainDisk)
	there.save(memoryIndex, "- tea\n")
	there.publish(here)
	here.wantPublished(there, memoryIndex)
	there.wantFile(memoryIndex, "- tea\n")
	there.wantFile("MEMORY.conflict.md", "- coffee\n")
}

func TestWhoeverSawOnlyThePlaceholderDoesNotOverwriteTheNote(t *testing.T) {
	here, there := keepingPlaceholder(t, plainDisk), newBench(t, plainDisk)
	writer := user{here, settle.Process{PID: 1}}
	writer.do(settle.Op{Kind: settle.Read, Path: memoryIndex}, func() {})
	there.save(memoryIndex, "- tea\n")
	there.publish(here)
	writer.save("new", "- coffee\n")
	writer.move("new", memoryIndex)
	here.settle()
	here.wantFile(memoryIndex, "- coffee\n")
	here.wantFile("MEMORY.conflict.md", "- tea\n")
}

func TestThePlaceholderReturnsOnceTheNoteIsDeleted(t *testing.T) {
	here, there := keepingPlaceholder(t, plainDisk), keepingPlaceholder(t, plainDisk)
	here.save("a.md", "another note\n")
	here.save(memoryIndex, "- tea\n")
	here.publish(there)
	here.ok(os.Remove(filepath.Join(here.root, memoryIndex)))
	here.settle()
	*here.ahead += here.LossesWait()
	here.wantPublished(there, memoryIndex)
	for _, b := range []bench{here, there} {
		b.wantNames(memoryIndex, "a.md")
		b.wantFile(memoryIndex, "")
		b.wantHeld(nil)
	}
	there.wantPublished(here)
	there.save(memoryIndex, "- milk\n")
	there.wantPublished(here, memoryIndex)
	here.wantFile(memoryIndex, "- milk\n")
}

func TestOnlyAnEmptyPlaceholderIsTakenAway(t *testing.T) {
	b := keepingPlaceholder(t, plainDisk)
	b.ok(b.KeepPlaceholder(false))
	b.settle()
	b.wantNames()

	b.ok(b.KeepPlaceholder(true))
	b.save(memoryIndex, "- tea\n")
	b.ok(b.KeepPlaceholder(false))
	b.wantFile(memoryIndex, "- tea\n")
}
