package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Condemn has the next Open set the cache aside, for damage that only the caller can recognise. It
// returns cause as an ErrDamaged.
func (c *Cache) Condemn(cause error) error {
	err := os.WriteFile(filepath.Join(c.dir, damagedFile), []byte(cause.Error()+"\n"), 0o600)
	return errors.Join(fmt.Errorf("%w: %w", ErrDamaged, cause), err)
}

// judge takes a failure to open for damage, unless its cause lies outside the cache's files. Badger
// flattens most causes into text.
func judge(err error) error {
	for _, cause := range []syscall.Errno{
		syscall.EACCES, syscall.EPERM, syscall.EROFS, syscall.ENOSPC, syscall.EDQUOT,
		syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENODEV,
	} {
		if strings.Contains(err.Error(), cause.Error()) {
			return err
		}
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// removeEmptyLogs clears what a crash leaves while badger is creating or deleting a log. Such a file
// holds nothing, but badger would refuse to open.
func removeEmptyLogs(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext == ".mem" || ext == ".vlog" {
			if info, statErr := entry.Info(); statErr == nil && info.Size() == 0 {
				err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return err
}
