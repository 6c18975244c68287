package cache

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	flushRoom  = 16 << 20      // for every memory table to become a file
	reserve    = 2 * flushRoom // to write, so that there is still room to close
	spareFiles = 16
)

// checkRoom refuses to write near a full disk, where badger's memory maps would kill the process.
func checkRoom(dir string, need int64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return fmt.Errorf("measure the room in %s: %w", dir, err)
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < uint64(need) {
		return fmt.Errorf("%s needs %d MiB free and has %d: %w", dir, need>>20, free>>20, syscall.ENOSPC)
	}
	if disk.Files > 0 && disk.Ffree < spareFiles {
		return fmt.Errorf("the disk of %s has no inodes to spare: %w", dir, syscall.ENOSPC)
	}
	return nil
}
