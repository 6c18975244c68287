package cache

import (
	"errors"
	"os"
	"syscall"

	"github.com/dgraph-io/badger/v4"
)

const (
	maxLoose     = 32       // tables written since the last compaction, in a small cache; each command that writes adds one
	refreshBytes = 8 << 20  // written between one opening of badger and the next
	maxInPlace   = 48 << 20 // of tables; badger needs several times their size in memory to merge them
)

// refresh compacts the cache and reopens badger now and then, because all that badger has written stays
// resident until it is closed. Other calls wait only for the reopening, and nobody for a large cache's copy.
func (c *Cache) refresh() error {
	if c.written.Load() < refreshBytes || checkRoom(c.dir, reserve) != nil || checkCreatable(c.dir) != nil {
		return nil // the write reports it, if it is hindered too
	}
	c.written.Store(0)
	if c.upkeep.TryLock() {
		if err := c.startCompaction(); err != nil {
			return err
		}
	}
	c.mapped.Lock()
	defer c.mapped.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(c.shut(), c.reopen())
}

// startCompaction needs c.upkeep held, and lets go of it when the compaction ends.
func (c *Cache) startCompaction() error {
	toCopy, err := c.compactInPlace(4 * refreshBytes) // more is likely to follow
	if !toCopy {
		c.upkeep.Unlock()
		return err
	}
	go func() {
		defer c.upkeep.Unlock()
		_ = c.compactByCopy() // damage is marked for the next Open, and Close reports a failure that lasts
	}()
	return nil
}

// compact drops overwritten values. It rewrites every table, so it waits until the cache has
// doubled, which keeps the total work linear, and until there is room for a second copy. It needs
// c.upkeep held, as do its two halves.
func (c *Cache) compact() error {
	if toCopy, err := c.compactInPlace(refreshBytes); !toCopy {
		return err
	}
	return c.compactByCopy()
}

// compactInPlace reports whether it has left a large cache to be copied, which takes less memory and more room.
func (c *Cache) compactInPlace(leastGrowth int64) (toCopy bool, err error) {
	c.mapped.Lock() // which refresh waits for, so badger stays open
	defer c.mapped.Unlock()
	db := c.present()
	if db == nil {
		return false, nil
	}
	// Measuring a table that was cut short is a SIGBUS, and compaction would give damaged values new checksums.
	if err := verifyTables(c.dir); err != nil {
		return false, c.condemnIfProved(err)
	}
	size, due := measure(db, leastGrowth)
	switch {
	case !due || checkRoom(c.dir, reserve+size) != nil:
		return false, nil
	case size > maxInPlace && checkRoom(c.dir, reserve+2*sizeOfFiles(c.dir)) == nil:
		return true, nil
	}
	c.mapped.db = nil
	return false, c.merge(db)
}

// compactByCopy gives up in silence if the disk fills meanwhile.
func (c *Cache) compactByCopy() error {
	made, err := dateOf(c.dir)
	if err == nil {
		err = c.rewrite(made)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

func (c *Cache) present() *database {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.db
}

// measure returns the size of the tables, and whether it is time to compact them.
func measure(db *database, leastGrowth int64) (size int64, due bool) {
	var loose, grown, settled int64
	for _, t := range db.Tables() {
		if t.Level == 0 {
			loose, grown = loose+1, grown+int64(t.OnDiskSize)
		} else {
			settled += int64(t.OnDiskSize)
		}
	}
	size, enough := grown+settled, max(leastGrowth, settled)
	if checkRoom(db.Opts().Dir, reserve+4*size) != nil { // by then there might be no room to compact it
		enough = max(refreshBytes, settled/2)
	}
	return size, loose >= min(maxLoose+settled/refreshBytes, 3*maxLoose) || grown >= enough
}

func sizeOfFiles(dir string) (size int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // a memory table's log may just have gone
			size += info.Size()
		}
	}
	return size
}

func (c *Cache) merge(db *database) error {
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
