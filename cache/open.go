package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"
)

const damagedFile = "DAMAGED" // left by a process that met damage, for the next Open

var errClosed = errors.New("the cache is closed")

// A Cache is open in one process at a time, and is safe for concurrent use, from a visit by Each too.
type Cache struct {
	dir  string
	lock *flock.Flock // beside dir, which is at times replaced

	// upkeep is held for as long as tables are being rewritten, and by Close. It comes before the other locks.
	upkeep sync.Mutex
	mapped *mappedTables // locked after upkeep, and before mu

	mu     sync.RWMutex // held to use db, and for writing to replace it
	db     *badger.DB   // nil once closed, or if it could not be opened again
	closed bool         // set with upkeep held too

	changed *keyLog      // what a running rewrite has yet to copy; a pointer, so that Cache stays comparable
	written atomic.Int64 // bytes, since db was opened
	reads   atomic.Int64
	touched atomic.Bool // a release is due
}

// Open opens the cache in dir, creating it if need be. One that is proved to be damaged is moved to
// dir.damaged, or dir.damaged.2 and so on, and an empty one takes its place. Any other failure leaves
// it where it is. While it is open elsewhere the error wraps syscall.EWOULDBLOCK.
func Open(dir string) (*Cache, error) {
	dir = filepath.Clean(dir)
	c := &Cache{dir: dir, lock: flock.New(dir + ".lock"), changed: new(keyLog), mapped: new(mappedTables)}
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
func (c *Cache) Close() (err error) {
	c.upkeep.Lock()
	defer c.upkeep.Unlock()
	closable := checkClosable(c.dir) == nil // or else it is left as a crash would leave it
	if closable {
		err = c.compact()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if closable {
		err = errors.Join(err, c.shut())
	}
	c.db, c.closed = nil, true
	return errors.Join(err, c.lock.Unlock())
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
	if err := finishRewrite(c.dir); err != nil {
		return err
	}
	c.db, err = open(c.dir)
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	if err := setAside(c.dir); err != nil {
		return err
	}
	c.db, err = open(c.dir)
	return err
}

// use runs work with c.mu held and badger open.
func (c *Cache) use(work func() error) error {
	c.mu.RLock()
	if c.db != nil {
		defer c.mu.RUnlock()
		return work()
	}
	c.mu.RUnlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reopen(); err != nil {
		return err
	}
	return work()
}

// shut closes badger until reopen is called. Both need c.mu held for writing.
func (c *Cache) shut() error {
	db := c.db
	if db == nil {
		return nil
	}
	c.db = nil
	return db.Close()
}

// reopen never makes an empty cache or sets one aside, since its user relies on what it has stored.
func (c *Cache) reopen() (err error) {
	switch {
	case c.closed:
		return errClosed
	case c.db != nil:
		return nil
	}
	if err := installCopy(c.dir); err != nil {
		return err
	}
	if err := checkUsable(c.dir); err != nil {
		return err
	}
	c.db, err = openBadger(c.dir)
	if err != nil {
		return c.condemnIfProved(err)
	}
	return nil
}

func open(dir string) (*badger.DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkUsable(dir); err != nil {
		return nil, err
	}
	if err := checkFormat(dir); err != nil {
		return nil, err
	}
	if condemned(dir) {
		return nil, ErrDamaged
	}
	if err := verifyTables(dir); err != nil {
		return nil, judge(dir, err)
	}
	db, err := openBadger(dir)
	if err != nil {
		return nil, judge(dir, err)
	}
	return db, nil
}
