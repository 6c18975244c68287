package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

// checkMovable refuses a directory that could not be renamed.
func checkMovable(dir string) error {
	if isMount, _ := mountinfo.Mounted(dir); isMount {
		return hint.With(fmt.Errorf("%s is a mount point, so it cannot be set aside", dir), "unmount it, or run this outside the container")
	}
	for _, path := range []string{filepath.Dir(dir), dir} {
		if err := unix.Access(path, unix.W_OK); err != nil && !missing(err) {
			return hint.With(fmt.Errorf("cannot move the notes out of %s: %w", path, err), "make that folder writable, and run this again")
		}
	}
	return nil
}

// moveOnce renames durably, unless there is nothing to move or it has been moved already.
func moveOnce(from, to string) error {
	if !paths.Exists(from) || paths.Exists(to) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return cmp.Or(syncFile(filepath.Dir(to)), syncFile(filepath.Dir(from)))
}

// carryOnce is moveOnce for a directory that may have to go to another disk. There it appears whole or not at
// all, and the original stays.
func carryOnce(from, to string) error {
	partial := to + ".partial"
	if err := removeTree(partial); err != nil {
		return err
	}
	if err := moveOnce(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	copied := filepath.Join(partial, token()) // the cp of a detach that was killed may still be running
	if err := os.Mkdir(partial, 0o700); err != nil {
		return err
	}
	// Unlike os.CopyFS, cp keeps modes and times, and takes any name and any kind of file.
	if said, err := exec.Command("cp", "-pPR", from, copied).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot copy the notes from %s: %w: %s", from, err, bytes.TrimSpace(said))
	}
	if err := syncTree(copied); err != nil {
		return err
	}
	if err := moveOnce(copied, to); err != nil {
		return err
	}
	return removeTree(partial)
}

func syncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			err = syncFile(path)
		}
		return err
	})
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// removeTree also removes folders that are read-only.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what is still in its way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
