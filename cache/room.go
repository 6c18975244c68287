package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	flushRoom   = 16 << 20         // for every memory table to become a file
	reserve     = 2 * flushRoom    // to write, so that there is still room to close
	largestFile = 2 * valueLogSize // badger makes each value log this long before it writes to it
	spareFiles  = 16               // inodes, and descriptors
)

// checkRoom refuses to write where the system would not let badger finish. Near a full disk its memory
// maps would kill the process, and it tries for ever to write a table that it may not.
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
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err == nil && limit.Cur < largestFile {
		return fmt.Errorf("it needs files of %d MiB, and the limit (ulimit -f) is %d KiB: %w", largestFile>>20, limit.Cur>>10, syscall.EFBIG)
	}
	return nil
}

// checkUsable reports whether badger can be opened. It opens at once all the files that badger will:
// when badger cannot open one it may end the process, or fail with its directory half changed.
func checkUsable(dir string) error {
	if err := checkRoom(dir, reserve); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && name != formatFile && name != verifiedFile {
			f, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR, 0)
			if err != nil {
				return err
			}
			defer f.Close()
		}
	}
	return checkCreatable(dir)
}

// checkCreatable reports whether badger may make new files in dir, and has the descriptors for them.
func checkCreatable(dir string) error {
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("write in %s: %w", dir, err)
	}
	for range spareFiles {
		f, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer f.Close()
	}
	return nil
}

// checkClosable reports whether badger can write the table that closing it takes.
func checkClosable(dir string) error {
	if err := checkRoom(dir, flushRoom); err != nil {
		return err
	}
	return checkCreatable(dir)
}
