package cache

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// A rewrite catches up with other goroutines' commits until one round copies fewer keys than fewKeys, and
// only then makes them wait. A writer that is faster than the copy waits after maxCatchUps rounds.
const fewKeys, maxCatchUps = 256, 8

// rewrite puts a copy in the cache's place, and dates it as made at the given time. It needs c.upkeep held.
func (c *Cache) rewrite(made time.Time) (err error) {
	c.changed.start()
	defer c.changed.stop()
	defer func() { err = errors.Join(err, finishRewrite(c.dir)) }()
	if err := finishRewrite(c.dir); err != nil {
		return err
	}
	fresh, err := openCopy(c.dir + ".new")
	if err != nil {
		return err
	}
	if err := c.copyTo(fresh); err != nil {
		return errors.Join(err, closeBadger(fresh))
	}
	return c.replaceWith(fresh, made)
}

// copyTo copies every key, and then again those that were committed meanwhile.
func (c *Cache) copyTo(fresh *badger.DB) (err error) {
	to := &copier{db: fresh, batch: fresh.NewWriteBatch(), inOrder: true}
	readErr := c.each(nil, func(key, value []byte) bool {
		err = to.put(append([]byte{}, key...), append([]byte{}, value...))
		return err == nil
	})
	if err := errors.Join(err, readErr, to.flush()); err != nil {
		return err
	}
	// Now, so that the next compaction need not, which a commit would have to wait for.
	if err := verifyTables(fresh.Opts().Dir); err != nil {
		return err
	}
	for range maxCatchUps {
		keys := c.changed.take()
		if err := copyKeys(fresh, keys, c.lockedGet); err != nil || len(keys) < fewKeys {
			return err
		}
	}
	return nil
}

func copyKeys(fresh *badger.DB, keys map[string]bool, get func(key []byte) ([]byte, error)) error {
	to := &copier{db: fresh, batch: fresh.NewWriteBatch()}
	defer func() { to.batch.Cancel() }()
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value, err := get([]byte(key))
		if err == nil || errors.Is(err, ErrNotFound) {
			err = to.put([]byte(key), value)
		}
		if err != nil {
			return err
		}
	}
	return to.flush()
}

// replaceWith closes both databases before either moves, because badger writes by path.
func (c *Cache) replaceWith(fresh *badger.DB, made time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := errors.Join(copyKeys(fresh, c.changed.take(), c.get), closeBadger(fresh), copyFormat(c.dir, c.dir+".new", made), checkClosable(c.dir)); err != nil {
		return err
	}
	if condemned(c.dir) { // the copy would not be
		return ErrDamaged
	}
	if err := c.shut(); err != nil {
		return err
	}
	if err := os.Rename(c.dir, c.dir+".old"); err != nil {
		return err
	}
	return c.reopen()
}

// finishRewrite completes or drops a rewrite, wherever it stopped.
func finishRewrite(dir string) error {
	if err := installCopy(dir); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(dir+".new"), os.RemoveAll(dir+".old"))
}

// installCopy gives a rewrite's copy the name of the original, if that has moved. The copy is whole by then.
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
