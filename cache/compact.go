package cache

import (
	"errors"

	"github.com/dgraph-io/badger/v4"
)

const (
	maxLoose     = 32      // tables written since the last compaction; each command that writes adds one
	refreshBytes = 8 << 20 // written between one opening of badger and the next
)

// refresh reopens badger now and then, because all that it has written stays resident until it is
// closed. Other calls wait for the reopening, and not for the compaction before it.
// docs/benchmarks.md has what this saves.
func (c *Cache) refresh() error {
	if c.written.Load() < refreshBytes || !c.upkeep.TryLock() {
		return nil
	}
	defer c.upkeep.Unlock()
	if checkRoom(c.dir, reserve) != nil || checkCreatable(c.dir) != nil {
		return nil // the write reports it, if it is hindered too
	}
	c.written.Store(0)
	if err := c.compact(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(c.shut(), c.reopen())
}

// compact drops overwritten values. It rewrites every table, so it waits until the cache has grown
// by half, which keeps the total work linear, and until there is room for a second copy. It needs
// c.upkeep held, which keeps badger open.
func (c *Cache) compact() error {
	c.mu.RLock()
	db := c.db
	c.mu.RUnlock()
	if db == nil {
		return nil
	}
	// Measuring a table that was cut short is a SIGBUS, and compaction would give damaged values new checksums.
	if err := verifyTables(c.dir); err != nil {
		return c.condemnIfProved(err)
	}
	var loose, grown, settled int64
	for _, t := range db.Tables() {
		if t.Level == 0 {
			loose, grown = loose+1, grown+int64(t.OnDiskSize)
		} else {
			settled += int64(t.OnDiskSize)
		}
	}
	if loose < maxLoose && grown < max(refreshBytes, settled/2) || checkRoom(c.dir, reserve+grown+settled) != nil {
		return nil
	}
	err := db.Flatten(1)
	for err == nil {
		// Badger would delete a log that a Get is about to read, and the Get would take that for damage.
		c.mu.Lock()
		err = db.RunValueLogGC(0.5)
		c.mu.Unlock()
	}
	if errors.Is(err, badger.ErrNoRewrite) {
		return nil
	}
	return err
}
