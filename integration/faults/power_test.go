//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

// mountImage mounts a file as a disk. The file has only what the kernel has really sent to that disk, so a
// copy of it is what a power cut would leave.
func mountImage(t *testing.T, m *rig.Machine, image string) (dir string) {
	dir = t.TempDir()
	m.Sh(`mount -o loop,commit=600 "$1" "$2"`, image, dir)
	t.Cleanup(func() { rig.Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func TestPulledNotesOutlastAPowerCut(t *testing.T) {
	t.Parallel()
	needRoot(t, "to mount a disk")
	rig.Need(t, "mkfs.ext4")
	if _, err := os.Stat("/dev/loop-control"); err != nil {
		t.Skip("this kernel has no loop devices")
	}
	for _, count := range []int{3, 256} { // the few are synced one by one, and the many with their disk
		a, b := rig.Pair(t, rig.Folder(t))
		notes, image := rig.Notes{}, filepath.Join(t.TempDir(), "image")
		for i := range count {
			notes[fmt.Sprintf("%d/%d.md", i%50, i)] = strings.Repeat(fmt.Sprintln("line", i), 100)
		}
		a.WriteAll(notes)
		b.Sh(`truncate -s 32M "$1"; mkfs.ext4 -q "$1"`, image)
		disk := mountImage(t, b, image)
		b.Sh(`cp -r . "$1/shop"; sync -f "$1"`, disk)
		b.Dir = filepath.Join(disk, "shop")
		rig.Sync(a, b)

		b.Sh(`cp --sparse=always "$1" "$1.cut"`, image)
		b.Dir = filepath.Join(mountImage(t, b, image+".cut"), "shop")
		b.Want(notes)
	}
}
