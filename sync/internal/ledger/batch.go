package ledger

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ohmem/cache"
	"ohmem/sync/hint"
)

const writeCost = 128 // what a write takes in a transaction besides its value

// Cache is what a ledger needs of *cache.Cache.
type Cache interface {
	Get(table cache.Table, key string) ([]byte, error)
	Each(table cache.Table, prefix string, visit func(key string, value []byte) bool) error
	Commit(writes ...cache.Write) error
	Condemn(cause error) error
	Scrub() error
}

// A batch is the cache as it will be after the next commit.
//
// A cache that cannot be read breaks it for good. Reads then find nothing and commits are refused, so no
// conclusion drawn from a failed read is ever stored, sent or acted on.
type batch struct {
	cache  Cache
	writes map[slot][]byte // nil deletes
	size   int
	broken error
}

type slot struct {
	table cache.Table
	key   string
}

func (b *batch) put(table cache.Table, key string, value []byte) {
	b.writes[slot{table, key}] = value
	b.size += writeCost + len(value)
}

func (b *batch) get(table cache.Table, key string) ([]byte, bool) {
	if value, ok := b.writes[slot{table, key}]; ok {
		return value, value != nil
	}
	value, err := b.cache.Get(table, key)
	if err != nil && !errors.Is(err, cache.ErrNotFound) {
		b.fail(err)
	}
	return value, err == nil
}

// each visits the keys that start with prefix: those committed in order, and then the rest in order.
func (b *batch) each(table cache.Table, prefix string, visit func(key string, value []byte)) {
	err := b.cache.Each(table, prefix, func(key string, value []byte) bool {
		if _, newer := b.writes[slot{table, key}]; !newer {
			visit(key, value)
		}
		return true
	})
	if err != nil {
		b.fail(err)
	}
	var keys []string
	for at, value := range b.writes {
		if at.table == table && value != nil && strings.HasPrefix(at.key, prefix) {
			keys = append(keys, at.key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		visit(key, b.writes[slot{table, key}])
	}
}

// commit stores the batch together with one more write.
func (b *batch) commit(last cache.Write) error {
	writes := []cache.Write{last}
	for at, value := range b.writes {
		writes = append(writes, cache.Write{Table: at.table, Key: at.key, Value: value})
	}
	switch err := b.cache.Commit(writes...); {
	case errors.Is(err, cache.ErrDamaged):
		b.fail(err)
		return b.broken
	case err != nil:
		return err
	}
	clear(b.writes)
	b.size = 0
	return nil
}

func (b *batch) decoded(err error) bool {
	if err != nil {
		b.fail(b.cache.Condemn(err))
	}
	return err == nil
}

func (b *batch) fail(err error) {
	b.broken = cmp.Or(b.broken, hint.With(err,
		"the notes are untouched; the next command rebuilds the cache, once any mount or watcher of them has been ended"))
}
