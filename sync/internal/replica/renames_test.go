package replica

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/worktree"
)

// A meagreDisk has neither rename flags nor hard links, and may have room for only so much of a note.
type meagreDisk struct {
	*disk.Dir
	room int // bytes; if negative, not even for a name
}

func (*meagreDisk) Move(_, _ string) error     { return disk.ErrPlainRenames }
func (*meagreDisk) Exchange(_, _ string) error { return disk.ErrPlainRenames }
func (*meagreDisk) Link(_, _ string) error     { return fs.ErrPermission }

func (d *meagreDisk) Create(file string, body []byte, like disk.Stat) error {
	switch {
	case note.IsStaged(file) || len(body) <= d.room:
		return d.Dir.Create(file, body, like)
	case d.room < 0:
		return syscall.ENOSPC
	}
	return errors.Join(d.Dir.Create(file, body[:d.room], like), syscall.ENOSPC)
}

func TestACopyThatAFullDiskCutsShortIsNeverPublished(t *testing.T) {
	for name, room := range map[string]int{"Missing": -1, "Empty": 0, "Half": 8} {
		t.Run(name, func(t *testing.T) {
			meagre := &meagreDisk{room: note.MaxSize}
			a, b := newBench(t, plainDisk), newBench(t, func(d *disk.Dir) worktree.Dir {
				meagre.Dir = d
				return meagre
			})
			a.save("plan.md", "ship\n")
			a.wantPublished(b, "plan.md")

			meagre.room = room
			a.save("plan.md", "ship\non Friday\n")
			a.wantPublished(b, "plan.md")
			b.wantPublished(a)
			b.wantHeld(map[string]hold.Reason{"plan.md": hold.Unwritable})

			meagre.room = note.MaxSize
			b.ok(b.Link().CheckOut(true))
			b.wantPublished(a)
			b.wantHeld(nil)
			b.wantFile("plan.md", "ship\non Friday\n")
			if staged, err := meagre.Staged(); len(staged) > 0 || err != nil {
				t.Errorf("hidden files are left: %q, %v", staged, err)
			}
		})
	}
}
