package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// formatFile holds the cache's format. Its date says when the cache was made or last scrubbed, and is
// compared with the dates of revisions.
const formatFile = "FORMAT"

// A format says which tables a cache may have. A cache takes on a later one only as it comes to need it, so
// that an older ohmem can open it for as long as it would understand all of it.
type format int

const (
	firstFormat   format = 1
	patchesFormat format = 2
	newestFormat         = patchesFormat
)

func readFormat(dir string) (format, error) {
	text, err := os.ReadFile(filepath.Join(dir, formatFile))
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch found := format(number); {
	case err != nil || found < firstFormat:
		return 0, ErrDamaged
	case found > newestFormat:
		return 0, fmt.Errorf("it has format %d and this ohmem reads up to %d: upgrade ohmem", found, newestFormat)
	}
	return format(number), nil
}

// checkFormat dates a new cache itself, because the kernel would use a clock that is up to a tick behind.
func checkFormat(dir string) error {
	if _, err := readFormat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := writeFormat(dir, firstFormat, time.Now()); err != nil {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

// dateOf returns when a cache was made, or last scrubbed.
func dateOf(dir string) (time.Time, error) {
	info, err := os.Stat(filepath.Join(dir, formatFile))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// raiseFormat is the whole migration, since each format only adds to the one before.
func raiseFormat(dir string, to format) error {
	if present, err := readFormat(dir); err != nil || present >= to {
		return err
	}
	made, err := dateOf(dir)
	if err != nil {
		return err
	}
	return writeFormat(dir, to, made)
}

// copyFormat gives a copy of a cache the format of its original.
func copyFormat(from, to string, made time.Time) error {
	present, err := readFormat(from)
	if err != nil {
		return err
	}
	return writeFormat(to, present, made)
}

func writeFormat(dir string, f format, made time.Time) error {
	file, err := renameio.NewPendingFile(filepath.Join(dir, formatFile), renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	_, err = fmt.Fprintln(file, f)
	if err := errors.Join(err, os.Chtimes(file.Name(), time.Time{}, made)); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return syncDir(dir)
}
