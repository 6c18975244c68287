package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/dgraph-io/badger/v4"
)

// Scrub catches up with other goroutines' commits until one round copies fewer keys than fewKeys, and
// only then makes them wait. A writer that is faster than the copy waits after maxCatchUps rounds.
const fewKeys, maxCatchUps = 256, 8

// Scrub rewrites the cache so that no file of it holds a value that was deleted before the call. Badger
// alone would keep such values until it happened to compact them. Get, Each and Commit work meanwhile,
// and wait only while the copy takes the original's place. Caches that were set aside are left alone.
func (c *Cache) Scrub() error {
	c.upkeep.Lock()
	defer c.upkeep.Unlock()
	if c.closed {
		return errClosed
	}
	c.changed.start()
	defer c.changed.stop()
	if err := errors.Join(c.rewrite(), finishScrub(c.dir)); err != nil {
		return fmt.Errorf("rewrite the cache: %w", err)
	}
	return nil
}

func (c *Cache) rewrite() error {
	var size int64
	measure := func(key, value []byte) bool { size += int64(len(key) + len(value)); return true }
	if err := c.each(nil, measure); err != nil {
		return err
	}
	if err := errors.Join(finishScrub(c.dir), checkRoom(c.dir, reserve+2*size)); err != nil {
		return err
	}
	fresh, err := open(c.dir + ".new")
	if err != nil {
		return err
	}
	if err := c.copyTo(fresh); err != nil {
		return errors.Join(err, closeBadger(fresh))
	}
	return c.replaceWith(fresh)
}

// copyTo copies every key, and then again those that were committed meanwhile.
func (c *Cache) copyTo(fresh *badger.DB) (err error) {
	batch := fresh.NewWriteBatch()
	readErr := c.each(nil, func(key, value []byte) bool {
		err = batch.Set(append([]byte{}, key...), append([]byte{}, value...))
		return err == nil
	})
	if err := errors.Join(err, readErr, batch.Flush()); err != nil {
		return err
	}
	for range maxCatchUps {
		keys := c.changed.take()
		if err := c.use(func() error { return c.copyKeys(fresh, keys) }); err != nil || len(keys) < fewKeys {
			return err
		}
	}
	return nil
}

// copyKeys needs c.mu held.
func (c *Cache) copyKeys(fresh *badger.DB, keys map[string]bool) error {
	batch := fresh.NewWriteBatch()
	defer batch.Cancel()
	for key := range keys {
		value, err := c.get([]byte(key))
		switch {
		case errors.Is(err, ErrNotFound):
			err = batch.Delete([]byte(key))
		case err == nil:
			err = batch.Set([]byte(key), value)
		}
		if err != nil {
			return err
		}
	}
	return batch.Flush()
}

// replaceWith closes both databases before either moves, because badger writes by path.
func (c *Cache) replaceWith(fresh *badger.DB) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := errors.Join(c.copyKeys(fresh, c.changed.take()), closeBadger(fresh), copyFormat(c.dir, c.dir+".new"), checkClosable(c.dir)); err != nil {
		return err
	}
	if err := c.shut(); err != nil {
		return err
	}
	if err := os.Rename(c.dir, c.dir+".old"); err != nil {
		return err
	}
	return c.reopen()
}

// A keyLog notes which keys are committed between start and stop.
type keyLog struct {
	mu   sync.Mutex
	keys map[string]bool
}

func (l *keyLog) start() { l.swap(map[string]bool{}) }
func (l *keyLog) stop()  { l.swap(nil) }

// take returns the keys noted so far, and goes on with none.
func (l *keyLog) take() map[string]bool { return l.swap(map[string]bool{}) }

func (l *keyLog) swap(next map[string]bool) map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	keys := l.keys
	l.keys = next
	return keys
}

func (l *keyLog) add(writes []Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		return
	}
	for _, w := range writes {
		l.keys[string(w.Table.key(w.Key))] = true
	}
}

// finishScrub completes or drops a Scrub, wherever it stopped.
func finishScrub(dir string) error {
	if err := installCopy(dir); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(dir+".new"), os.RemoveAll(dir+".old"))
}

// installCopy gives Scrub's copy the name of the original, if that has moved. The copy is whole by then.
func installCopy(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(dir + ".old"); err != nil {
		return unlessMissing(err)
	}
	if err := unlessMissing(os.Rename(dir+".new", dir)); err != nil {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
