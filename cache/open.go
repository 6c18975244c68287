package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	formatVersion = 1
	formatFile    = "FORMAT"
	damagedFile   = "DAMAGED" // left by a process that met damage, for the next Open
)

var errClosed = errors.New("the cache is closed")

// A Cache is open in one process at a time, and is safe for concurrent use. A visit by Each may use
// it, but not to Scrub or Close.
type Cache struct {
	dir     string
	lock    *flock.Flock // beside dir, which is at times replaced
	mu      sync.RWMutex // held for writing to replace db
	db      *badger.DB
	written atomic.Int64 // bytes, since db was opened
	touched atomic.Bool  // a release is due
}

// Open opens the cache in dir, creating it if need be. A damaged one is moved to dir.damaged, and an
// empty one takes its place. While it is open elsewhere the error wraps syscall.EWOULDBLOCK.
func Open(dir string) (*Cache, error) {
	dir = filepath.Clean(dir)
	c := &Cache{dir: dir, lock: flock.New(dir + ".lock")}
	err := c.acquire()
	if err == nil {
		err = c.load()
	}
	if err != nil {
		return nil, fmt.Errorf("open the cache in %s: %w", dir, errors.Join(err, c.lock.Unlock()))
	}
	return c, nil
}

// Close releases the cache. Every Commit is durable without it.
func (c *Cache) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(c.shut(), c.lock.Unlock())
}

func (c *Cache) acquire() error {
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o700); err != nil {
		return err
	}
	if held, err := c.lock.TryLock(); held || err != nil {
		return err
	}
	return fmt.Errorf("another process has it open: %w", syscall.EWOULDBLOCK)
}

func (c *Cache) load() (err error) {
	if err := finishScrub(c.dir); err != nil {
		return err
	}
	if c.db, err = open(c.dir); errors.Is(err, ErrDamaged) {
		if err = errors.Join(os.RemoveAll(c.dir+".damaged"), os.Rename(c.dir, c.dir+".damaged")); err == nil {
			c.db, err = open(c.dir)
		}
	}
	return err
}

// shut closes badger. That writes a table, so on a full disk it is left as a crash would leave it.
func (c *Cache) shut() error {
	db := c.db
	if c.db = nil; db == nil || checkRoom(c.dir, flushRoom) != nil {
		return nil
	}
	return errors.Join(c.compact(db), db.Close())
}

func open(dir string) (*badger.DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkRoom(dir, reserve); err != nil {
		return nil, err
	}
	if err := checkFormat(dir); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, damagedFile)); err == nil {
		return nil, ErrDamaged
	}
	if err := errors.Join(verifyTables(dir), removeEmptyLogs(dir)); err != nil {
		return nil, judge(err)
	}
	db, err := openBadger(dir)
	if err != nil {
		return nil, judge(err)
	}
	return db, nil
}

func checkFormat(dir string) error {
	file := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = renameio.WriteFile(file, fmt.Appendln(nil, formatVersion), 0o600, renameio.WithTempDir(dir))
		return errors.Join(err, syncDir(filepath.Dir(dir)))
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
