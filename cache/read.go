package cache

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/dgraph-io/badger/v4"
)

// pageBytes is about how much Each reads at a time. A small page is reused often, which costs less
// than growing a large one.
const pageBytes = 32 << 10

func (c *Cache) lockedGet(key []byte) (value []byte, err error) {
	defer c.afterRead()
	err = c.use(func() error {
		value, err = c.get(key)
		return err
	})
	return value, err
}

// get needs c.mu held.
func (c *Cache) get(key []byte) (value []byte, err error) {
	err = c.view(func(txn *transaction) error {
		item, err := txn.Get(key)
		if err == nil {
			value, err = appendValue([]byte{}, item)
		}
		return err
	})
	return value, err
}

// each holds no lock during a visit, so that however long the visits take they delay nobody else.
func (c *Cache) each(prefix []byte, visit func(key, value []byte) bool) error {
	p := page{next: prefix, more: true}
	read := func(txn *transaction) error { return p.read(txn, prefix) }
	for p.more {
		if err := c.use(func() error { return c.view(read) }); err != nil {
			return err
		}
		c.afterRead()
		for _, r := range p.rows {
			if !visit(p.data[r.key:r.value], p.data[r.value:r.end:r.end]) {
				return nil
			}
		}
	}
	return nil
}

// A page is a copy of consecutive keys and their values.
type page struct {
	data []byte
	rows []row
	next []byte // the key at which the next page starts
	more bool
}

// A row holds offsets in a page's data.
type row struct{ key, value, end int }

func (p *page) read(txn *transaction, prefix []byte) (err error) {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer it.Close()
	p.data, p.rows = p.data[:0], p.rows[:0]
	for it.Seek(p.next); it.Valid() && len(p.data) < pageBytes; it.Next() {
		start, key := len(p.data), it.Item().Key()
		p.data, err = appendValue(append(p.data, key...), it.Item())
		if err != nil {
			return err
		}
		p.rows = append(p.rows, row{start, start + len(key), len(p.data)})
	}
	p.more = it.Valid()
	if p.more {
		p.next = it.Item().KeyCopy(nil)
	}
	return nil
}

// view needs c.mu held.
func (c *Cache) view(read func(*transaction) error) error {
	switch err := viewMapped(c.db, read); {
	case errors.Is(err, badger.ErrKeyNotFound):
		return ErrNotFound
	case err != nil:
		return c.condemnIfProved(err)
	}
	return nil
}

// viewMapped survives a mapped file that has been cut short or that the disk cannot read, which is a SIGBUS.
func viewMapped(db *badger.DB, read func(*transaction) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverError(&err)
	return db.View(read)
}

// appendValue copies an item's value. Badger passes one that fails its checksum off as empty.
func appendValue(to []byte, item *badger.Item) ([]byte, error) {
	err := item.Value(func(value []byte) error {
		if len(value) == 0 && item.ValueSize() > 0 {
			return fmt.Errorf("the value of %x is missing or altered", item.Key())
		}
		to = append(to, value...)
		return nil
	})
	return to, err
}
