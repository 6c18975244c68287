package replica

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"ohmem/cache"
	"ohmem/sync/hint"
)

const (
	// A commit is forced at this size, which leaves room for any one note's change in a transaction.
	fullLedger   = 256 << 10
	writeCost    = 128 // what a write takes in a transaction besides its value
	metaKey      = "vault"
	manifestKey  = "manifest"
	commitWithin = 50 * time.Millisecond
)

// A ledger gathers changes so that many saves share one commit. Whatever it holds is still in the
// plain files, and it is flushed before anything is published or any file replaced.
//
// A cache that cannot be read breaks the ledger for good. Reads then find nothing and flush refuses,
// so no conclusion drawn from a failed read is ever stored, sent or acted on.
type ledger struct {
	meta    meta
	writes  map[slot][]byte // nil deletes
	unsaved set
	touched map[string]bool // files that must be durable before a baseline says what they hold
	litter  []string        // staged files to remove once nothing stored refers to them
	size    int
	since   time.Time // of the oldest change, or zero
	failure error     // of the last flush
	broken  error
}

type slot struct {
	table cache.Table
	key   string
}

// meta is what is stored about the vault as a whole.
type meta struct {
	Order     uint64 `json:"order"`
	Placement string `json:"placement"`
	Mounted   bool   `json:"mounted"` // still true after a crash
	Scrub     bool   `json:"scrub"`   // erased text may linger in the cache's files
	Position
}

func newLedger() ledger {
	return ledger{writes: map[slot][]byte{}, unsaved: set{}, touched: map[string]bool{}}
}

func (r *Replica) load() error {
	if data, ok := r.get(cache.Meta, metaKey); ok {
		r.check(json.Unmarshal(data, &r.meta))
	}
	r.loadAbsences()
	r.each(cache.Notes, "", func(key string, value []byte) {
		rec := new(record)
		if copy(rec.id[:], key); r.check(decode(value, rec)) {
			r.reindex(rec)
		}
	})
	return r.broken
}

// changed takes note of any change to a record.
func (r *Replica) changed(rec *record) {
	r.unsaved[rec.name] = rec
	r.grow(0)
	r.reindex(rec)
}

func (r *Replica) putRecords() {
	for name, rec := range r.unsaved {
		r.put(cache.Notes, rec.key(nil), encode(rec))
		delete(r.unsaved, name)
	}
}

func (r *Replica) grow(size int) {
	if r.size += size; r.since.IsZero() {
		r.since = r.Now()
	}
}

// nextOrder returns a number greater than any before.
func (r *Replica) nextOrder() uint64 {
	r.meta.Order++
	return r.meta.Order
}

// room comes before each note's change, so that a commit never splits one. It leaves a failed commit
// to retry, or on a full disk each of thousands of notes would try it again, under the mutex.
func (r *Replica) room() error {
	if r.putRecords(); r.size < fullLedger {
		return r.broken
	}
	if r.failure != nil {
		return r.failure
	}
	return r.flush()
}

// retry repeats the last commit if it failed.
func (r *Replica) retry() error {
	if r.failure == nil {
		return nil
	}
	return r.flush()
}

func (r *Replica) flush() error {
	if r.broken != nil || r.since.IsZero() {
		return r.broken
	}
	switch err := r.commit(); {
	case errors.Is(err, cache.ErrDamaged):
		r.breaks(err)
		return r.broken
	case err != nil:
		r.failure = err
		return err
	}
	for _, staged := range r.litter {
		_ = r.Dir.Remove(staged) // or else at the next start
	}
	clear(r.writes)
	r.litter, r.size, r.since, r.failure = nil, 0, time.Time{}, nil
	return nil
}

func (r *Replica) commit() error {
	// Were a baseline to outlive the bytes in a power cut, the old text would be captured as an edit.
	// Rule: Files are synced before their baselines are committed.
	if err := r.Dir.Sync(slices.Sorted(maps.Keys(r.touched))); err != nil {
		return err
	}
	clear(r.touched)
	meta, err := json.Marshal(r.meta)
	if err != nil {
		return err
	}
	r.putRecords()
	writes := []cache.Write{{Table: cache.Meta, Key: metaKey, Value: meta}}
	for at, value := range r.writes {
		writes = append(writes, cache.Write{Table: at.table, Key: at.key, Value: value})
	}
	return r.Cache.Commit(writes...)
}

func (r *Replica) put(table cache.Table, key string, value []byte) {
	r.writes[slot{table, key}] = value
	r.grow(writeCost + len(value))
}

func (r *Replica) get(table cache.Table, key string) ([]byte, bool) {
	if value, ok := r.writes[slot{table, key}]; ok {
		return value, value != nil
	}
	value, err := r.Cache.Get(table, key)
	if err != nil && !errors.Is(err, cache.ErrNotFound) {
		r.breaks(err)
	}
	return value, err == nil
}

// each visits the keys that start with prefix: those committed in order, and then the rest in order.
func (r *Replica) each(table cache.Table, prefix string, visit func(key string, value []byte)) {
	err := r.Cache.Each(table, prefix, func(key string, value []byte) bool {
		if _, newer := r.writes[slot{table, key}]; !newer {
			visit(key, value)
		}
		return true
	})
	if err != nil {
		r.breaks(err)
	}
	var keys []string
	for at, value := range r.writes {
		if at.table == table && value != nil && strings.HasPrefix(at.key, prefix) {
			keys = append(keys, at.key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		visit(key, r.writes[slot{table, key}])
	}
}

// check reports whether a stored value was decoded.
func (r *Replica) check(err error) bool {
	if err != nil {
		r.breaks(r.Cache.Condemn(err))
	}
	return err == nil
}

func (r *Replica) breaks(err error) {
	r.broken = cmp.Or(r.broken, hint.With(err,
		"the notes are untouched; the next command rebuilds the cache, once any mount or watcher of them has been ended"))
}
