package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/dgraph-io/badger/v4"
	"github.com/google/renameio/v2"
)

const (
	formatVersion = 1
	formatFile    = "FORMAT"
	damagedFile   = "DAMAGED" // left by a process that met damage, for the next Open
)

var errClosed = errors.New("the cache is closed")

// A Cache is open in one process at a time. Get, Each and Commit may run concurrently with each
// other, but not with Scrub or Close.
type Cache struct {
	dir string
	db  *badger.DB
}

// Open opens the cache in dir, creating it if need be. A damaged one is moved to dir.damaged, and an
// empty one takes its place.
func Open(dir string) (*Cache, error) {
	if err := finishScrub(dir); err != nil {
		return nil, err
	}
	db, err := open(dir)
	if errors.Is(err, ErrDamaged) {
		if err = errors.Join(os.RemoveAll(dir+".damaged"), os.Rename(dir, dir+".damaged")); err == nil {
			db, err = open(dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the cache in %s: %w", dir, err)
	}
	return &Cache{dir: dir, db: db}, nil
}

// Close releases the cache. Every Commit is durable without it.
func (c *Cache) Close() error {
	db := c.db
	if db == nil {
		return nil
	}
	c.db = nil
	// Closing writes tables through a memory map, which a full disk answers with SIGBUS.
	if err := checkRoom(c.dir, 0); err != nil {
		return err
	}
	return db.Close()
}

// Condemn has the next Open set the cache aside, for damage that only the caller can recognise. It
// returns cause as an ErrDamaged.
func (c *Cache) Condemn(cause error) error {
	err := os.WriteFile(filepath.Join(c.dir, damagedFile), []byte(cause.Error()+"\n"), 0o600)
	return errors.Join(fmt.Errorf("%w: %w", ErrDamaged, cause), err)
}

func open(dir string) (*badger.DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkRoom(dir, 0); err != nil {
		return nil, err
	}
	if err := checkFormat(dir); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, damagedFile)); err == nil {
		return nil, ErrDamaged
	}
	db, err := openBadger(dir)
	if err != nil && !passing(err) {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return db, err
}

// passing reports whether a failure to open lies outside the cache's files. Badger flattens most
// causes into text.
func passing(err error) bool {
	for _, cause := range []syscall.Errno{
		syscall.EWOULDBLOCK, syscall.EACCES, syscall.EPERM, syscall.EROFS, syscall.ENOSPC,
		syscall.EDQUOT, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENODEV,
	} {
		if strings.Contains(err.Error(), cause.Error()) {
			return true
		}
	}
	return false
}

func checkFormat(dir string) error {
	file := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return renameio.WriteFile(file, fmt.Appendln(nil, formatVersion), 0o600)
	}
	if err != nil {
		return err
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || version < 1:
		return ErrDamaged
	case version > formatVersion:
		return fmt.Errorf("it has format %d and this ohmem reads up to %d: upgrade ohmem", version, formatVersion)
	}
	return nil
}
