// Package cache keeps a vault's revisions, bodies and baselines on this machine, in tables of bytes
// that change together or not at all. It is the only importer of badger, and touches nothing but
// its own directory and that directory's ".lock", ".new", ".old" and ".damaged*" neighbours.
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// A Table is one kind of record. sync/internal/ledger/doc.go gives the keys and values of each.
type Table byte

// The tables.
const (
	Notes     Table = 'n' // each note's heads and baselines
	Revisions Table = 'r'
	Bodies    Table = 'b'
	Patches   Table = 'p' // bodies that are stored as differences from others
	Entries   Table = 'e' // the exact bytes of every log entry seen
	Meta      Table = 'm'
)

// A Write sets a key, or deletes it if Value is nil.
type Write struct {
	Table Table
	Key   string
	Value []byte
}

var (
	// ErrNotFound means that a table has no such key.
	ErrNotFound = errors.New("not in the cache")
	// ErrDamaged means that the cache cannot be trusted. The next Open sets it aside.
	ErrDamaged = errors.New("the cache is damaged")
)

// Get returns the value of a key, which is never nil, or ErrNotFound.
func (c *Cache) Get(table Table, key string) (value []byte, err error) {
	return c.lockedGet(table.key(key))
}

// Each visits in order the keys of a table that start with prefix, until visit returns false. The
// value is valid only during the visit. Each delays no other call, and so may see all, part or none of
// a Commit that is made while it runs. It visits no key twice.
func (c *Cache) Each(table Table, prefix string, visit func(key string, value []byte) bool) error {
	return c.each(table.key(prefix), func(key, value []byte) bool { return visit(string(key[1:]), value) })
}

// Commit makes all the writes durable, or none. There may be 4,096 and, values of 64 KiB or more
// aside, they must total under 512 KiB. With too little room on the disk the error wraps
// syscall.ENOSPC.
func (c *Cache) Commit(writes ...Write) error {
	err := c.refresh()
	if err == nil {
		err = c.use(func() error { return c.write(writes) })
	}
	if err != nil {
		return fmt.Errorf("write to the cache: %w", err)
	}
	return nil
}

// write needs c.mu held.
func (c *Cache) write(writes []Write) error {
	var size int64
	for _, w := range writes {
		size += int64(len(w.Key) + len(w.Value))
	}
	if err := checkRoom(c.dir, reserve+size); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s has been removed", ErrDamaged, c.dir)
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(writes, func(w Write) bool { return w.Table == Patches }) {
		if err := raiseFormat(c.dir, patchesFormat); err != nil {
			return err
		}
	}
	c.written.Add(size)
	defer c.changed.add(writes) // afterwards, or a rewrite could copy the old values and think itself done
	return c.db.Update(func(txn *transaction) error {
		for _, w := range writes {
			if err := w.apply(txn); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w Write) apply(txn *transaction) error {
	if w.Value == nil {
		return txn.Delete(w.Table.key(w.Key))
	}
	return txn.Set(w.Table.key(w.Key), w.Value)
}

func (t Table) key(key string) []byte {
	return append([]byte{byte(t)}, key...)
}
