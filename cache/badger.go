package cache

import (
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

type transaction = badger.Txn

// openBadger sizes badger for notes: its defaults make gigabytes of sparse files.
func openBadger(dir string) (db *badger.DB, err error) {
	defer recoverDamage(&err)
	return badger.Open(badger.DefaultOptions(dir).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithSyncWrites(true).
		WithDetectConflicts(false).
		WithMemTableSize(4 << 20).
		WithNumMemtables(2).
		WithValueThreshold(64 << 10).
		WithValueLogFileSize(16 << 20).
		WithBaseTableSize(1 << 20).
		WithBlockCacheSize(0).
		WithCompression(options.None).
		WithNumCompactors(2).
		WithCompactL0OnClose(true).
		WithChecksumVerificationMode(options.OnTableRead).
		WithVerifyValueChecksum(true))
}

// view reads the cache. Badger reads from memory maps, so a read that fails has met damage.
func (c *Cache) view(read func(*transaction) error) error {
	if c.db == nil {
		return errClosed
	}
	err := func() (err error) {
		defer recoverDamage(&err)
		return c.db.View(read)
	}()
	switch {
	case errors.Is(err, badger.ErrKeyNotFound):
		return ErrNotFound
	case err != nil:
		return c.Condemn(err)
	}
	return nil
}

// recoverDamage turns the panic with which badger meets a malformed table into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func each(txn *transaction, prefix []byte, visit func(key, value []byte) bool) error {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer it.Close()
	more := true
	for it.Rewind(); more && it.Valid(); it.Next() {
		item := it.Item()
		err := item.Value(func(value []byte) error {
			more = visit(item.Key(), value)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
