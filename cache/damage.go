package cache

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Condemn has the next Open set the cache aside, for damage that only the caller can recognise. It
// returns cause as an ErrDamaged.
func (c *Cache) Condemn(cause error) error {
	c.mu.RLock() // so that a copy does not take the directory's place meanwhile
	defer c.mu.RUnlock()
	return c.condemn(cause)
}

func condemned(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, damagedFile))
	return err == nil
}

func (c *Cache) condemn(cause error) error {
	err := os.WriteFile(filepath.Join(c.dir, damagedFile), []byte(cause.Error()+"\n"), 0o600)
	return errors.Join(fmt.Errorf("%w: %w", ErrDamaged, cause), err)
}

func (c *Cache) condemnIfProved(failure error) error {
	if provesDamage(c.dir, failure) {
		return c.condemn(failure)
	}
	return failure
}

// judge marks a failure to open the cache in dir as an ErrDamaged, if it proves that.
func judge(dir string, failure error) error {
	if provesDamage(dir, failure) {
		return fmt.Errorf("%w: %w", ErrDamaged, failure)
	}
	return failure
}

// provesDamage reports whether a failure can only lie in what the files hold: the system refused no
// call, and gives every byte of them when asked. The second test is needed because badger reports some
// failed reads as malformed data, and a failed read of a memory map names no cause.
func provesDamage(dir string, failure error) bool {
	return !namesSystemError(strings.ReplaceAll(failure.Error(), dir, "")) && unlessMissing(readAll(dir)) == nil
}

// namesSystemError goes by text, into which badger flattens most causes. It leaves out ENOENT, because
// a file that is missing is damage.
func namesSystemError(text string) bool {
	for errno := syscall.Errno(1); errno < 256; errno++ {
		if errno != syscall.ENOENT && strings.Contains(text, errno.Error()) {
			return true
		}
	}
	return false
}

func readAll(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && entry.Type().IsRegular() {
			err = unlessMissing(readFile(filepath.Join(dir, entry.Name()), io.Discard))
		}
	}
	return err
}

func readFile(file string, to io.Writer) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(to, f)
	return err
}

// setAside moves a damaged cache to the first free name of dir.damaged, dir.damaged.2 and so on.
func setAside(dir string) error {
	for name, n := dir+".damaged", 2; ; name, n = fmt.Sprint(dir, ".damaged.", n), n+1 {
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return os.Rename(dir, name)
		} else if err != nil {
			return err
		}
	}
}
