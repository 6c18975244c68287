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
// closed. It never waits for a reader, which may be its own caller.
func (c *Cache) refresh() (err error) {
	if c.written.Load() < refreshBytes || !c.mu.TryLock() {
		return nil
	}
	defer c.mu.Unlock()
	if c.db == nil || checkRoom(c.dir, reserve) != nil {
		return nil // for the write to report
	}
	c.written.Store(0)
	shutErr := c.shut()
	if errors.Is(shutErr, ErrDamaged) {
		return shutErr
	}
	c.db, err = openBadger(c.dir)
	return errors.Join(shutErr, err)
}

// compact drops overwritten values. It rewrites every table, so it waits until the cache has grown
// by half, which keeps the total work linear, and until there is room for a second copy.
func (c *Cache) compact(db *badger.DB) error {
	// Measuring a table that was cut short is a SIGBUS, and compaction would give damaged values new checksums.
	if err := verifyTables(c.dir); err != nil {
		if errors.Is(judge(err), ErrDamaged) {
			return c.Condemn(err)
		}
		return err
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
		err = db.RunValueLogGC(0.5)
	}
	if errors.Is(err, badger.ErrNoRewrite) {
		return nil
	}
	return err
}
