package cache

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// reserve covers a full memory table, its copy as a table file and one compaction.
const reserve = 32 << 20

// checkRoom refuses to write near a full disk, where badger's memory maps would kill the process.
func checkRoom(dir string, extra int64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return fmt.Errorf("measure the room for the cache in %s: %w", dir, err)
	}
	free, need := disk.Bavail*uint64(disk.Bsize), uint64(reserve+extra)
	if free < need {
		return fmt.Errorf("the cache in %s needs %d MiB free and has %d: %w", dir, need>>20, free>>20, syscall.ENOSPC)
	}
	return nil
}
