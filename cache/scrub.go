package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Scrub rewrites the cache so that no file of it holds a deleted value, and removes any copy that
// was set aside as damaged. Badger alone would keep such values until it happened to compact them.
func (c *Cache) Scrub() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db == nil {
		return errClosed
	}
	if err := c.copyTo(c.dir + ".new"); err != nil {
		return errors.Join(fmt.Errorf("rewrite the cache: %w", err), os.RemoveAll(c.dir+".new"))
	}
	err := c.shut()
	if err == nil {
		err = errors.Join(os.RemoveAll(c.dir+".damaged"), os.Rename(c.dir, c.dir+".old"))
	}
	return errors.Join(err, c.load())
}

func (c *Cache) copyTo(dir string) error {
	var size int64
	measure := func(key, value []byte) bool { size += int64(len(key) + len(value)); return true }
	if err := c.view(func(txn *transaction) error { return each(txn, nil, measure) }); err != nil {
		return err
	}
	if err := checkRoom(c.dir, reserve+2*size); err != nil {
		return err
	}
	db, err := open(dir)
	if err != nil {
		return err
	}
	batch := db.NewWriteBatch()
	readErr := c.view(func(txn *transaction) error {
		return each(txn, nil, func(key, value []byte) bool {
			err = batch.Set(bytes.Clone(key), bytes.Clone(value))
			return err == nil
		})
	})
	return errors.Join(err, readErr, batch.Flush(), db.Close())
}

// finishScrub completes or drops an interrupted Scrub. The copy is whole once the original has moved.
func finishScrub(dir string) error {
	_, err := os.Stat(dir)
	if _, oldErr := os.Stat(dir + ".old"); oldErr == nil && errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(dir+".new", dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := syncDir(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(dir+".new"), os.RemoveAll(dir+".old"))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
