package cache

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

type transaction = badger.Txn

// settings sizes badger for notes: its defaults make gigabytes of sparse files. It gets no compactors,
// which would wake an idle daemon, and write whether or not the disk has room.
func settings(dir string) badger.Options {
	return badger.DefaultOptions(dir).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithBypassLockGuard(true).
		WithSyncWrites(true).
		WithDetectConflicts(false).
		WithMemTableSize(4 << 20).
		WithNumMemtables(2).
		WithValueThreshold(64 << 10).
		WithValueLogFileSize(16 << 20).
		WithVerifyValueChecksum(true).
		WithBaseTableSize(2 << 20).
		WithBlockCacheSize(0).
		WithCompression(options.None).
		WithMaxLevels(2).
		WithNumCompactors(0).
		WithNumLevelZeroTables(1).
		WithNumLevelZeroTablesStall(math.MaxInt)
}

func openBadger(dir string) (db *badger.DB, err error) {
	defer recoverDamage(&err)
	return badger.Open(settings(dir))
}

// recoverDamage turns the panic with which badger meets a malformed file into an error.
func recoverDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case visitorPanic:
		panic(cause.cause)
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// A visitorPanic is a bug of the caller's, and no reason to set the cache aside.
type visitorPanic struct{ cause any }

// blameVisitor marks any panic but a fault in the mapped value that the visitor was lent.
func blameVisitor() {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		panic(cause)
	default:
		panic(visitorPanic{cause})
	}
}

// view reads the cache. Badger reads from memory maps, so a read that fails has met damage.
func (c *Cache) view(read func(*transaction) error) error {
	if c.db == nil {
		return errClosed
	}
	c.releaseSoon()
	switch err := viewMapped(c.db, read); {
	case errors.Is(err, badger.ErrKeyNotFound):
		return ErrNotFound
	case err != nil:
		return c.Condemn(err)
	}
	return nil
}

// viewMapped survives a mapped file that has been cut short or that the disk cannot read, which is a SIGBUS.
func viewMapped(db *badger.DB, read func(*transaction) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverDamage(&err)
	return db.View(read)
}

// withValue lends an item's value. Badger passes one that fails its checksum off as empty.
func withValue(item *badger.Item, use func(value []byte)) error {
	return item.Value(func(value []byte) error {
		if len(value) == 0 && item.ValueSize() > 0 {
			return fmt.Errorf("the value of %x is missing or altered", item.Key())
		}
		use(value)
		return nil
	})
}

func each(txn *transaction, prefix []byte, visit func(key, value []byte) bool) error {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer it.Close()
	more := true
	for it.Rewind(); more && it.Valid(); it.Next() {
		item := it.Item()
		if err := withValue(item, func(value []byte) { more = visit(item.Key(), value) }); err != nil {
			return err
		}
	}
	return nil
}
