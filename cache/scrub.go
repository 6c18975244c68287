package cache

import (
	"fmt"
	"time"
)

// Scrub rewrites the cache so that no file of it holds a value that was deleted before the call. Badger
// alone would keep such values until it happened to compact them. Get, Each and Commit work meanwhile,
// and wait only while the copy takes the original's place. Caches that were set aside are left alone.
func (c *Cache) Scrub() error {
	c.upkeep.Lock()
	defer c.upkeep.Unlock()
	if c.closed {
		return errClosed
	}
	var size int64
	err := c.each(nil, func(key, value []byte) bool { size += int64(len(key) + len(value)); return true })
	if err == nil {
		err = checkRoom(c.dir, reserve+2*size)
	}
	if err == nil {
		err = c.rewrite(time.Now()) // the copy has none of the text that was removed before now
	}
	if err != nil {
		return fmt.Errorf("rewrite the cache: %w", err)
	}
	return nil
}
