// Package ledger keeps the record of every note in the cache. It gathers changes so that many saves share
// one commit, and indexes the records so that work costs what changed rather than what exists. A record
// changes only through Update, which does all of that bookkeeping. It is not safe for concurrent use.
package ledger

import (
	"cmp"
	"encoding/json"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

const (
	// A commit is forced at this size, which leaves room for any one Update in a transaction.
	fullBatch = 256 << 10
	metaKey   = "vault"
)

// Files are what the records describe, and have a part in each commit.
type Files interface {
	BeforeCommit() error
	AfterCommit()
}

type Parts struct {
	Cache   Cache
	Files   Files
	Machine string
	Byline  func(at time.Time) note.Byline // of a change whose writer is not known; may be nil
	Now     func() time.Time
	NewID   func() note.ID
	Saved   func() // there may be something new to publish
}

// A Ledger is flushed before anything is published or any file replaced. A crash before that leaves the
// latest text of each note in its plain file, where the next scan finds it.
type Ledger struct {
	index
	parts    Parts
	batch    batch
	meta     meta
	bylines  *bylines
	unsaved  set
	absences map[note.ID]Absence
	shown    map[note.ID][]note.ID
	joined   *bool     // nil until hasJoined has looked
	since    time.Time // of the oldest uncommitted change, or zero
	failure  error     // of the last commit
}

// meta is what is stored about the vault as a whole.
type meta struct {
	Order uint64 `json:"order"`
	Home
	Scrub bool `json:"scrub"` // erased text may linger in the cache's files
	Position
	Bylines bool `json:"bylines"` // every revision has the byline of its entry
}

// Home is what is known of the directory that the baselines describe.
type Home struct {
	Placement string `json:"placement"`
	Born      int64  `json:"born,omitempty"` // when the directory was created, if the disk says
	Mounted   bool   `json:"mounted"`        // still true after a crash
}

// Open loads every record.
func Open(parts Parts) (*Ledger, error) {
	l := &Ledger{
		index: newIndex(), parts: parts, batch: batch{cache: parts.Cache, writes: map[slot][]byte{}},
		unsaved: set{}, absences: map[note.ID]Absence{},
	}
	l.bylines = &bylines{ledger: l}
	if data, ok := l.batch.get(cache.Meta, metaKey); ok {
		l.batch.decoded(json.Unmarshal(data, &l.meta))
	}
	l.loadAbsences()
	l.loadShown()
	l.loadRecords()
	l.loadDropped()
	l.loadRemovals()
	l.recoverBylines()
	return l, l.batch.broken
}

func (l *Ledger) loadRecords() {
	var s stored
	var strings recent
	code := func(s *stored, c *codec) {
		c.bylines, c.recent = l.bylines, &strings
		codeRecord(s, c)
	}
	l.batch.each(cache.Notes, "", func(key string, value []byte) {
		var id note.ID
		copy(id[:], key)
		if s = (stored{}); l.batch.decoded(decode(value, &s, code)) {
			rec := l.newRecord(id, s)
			l.reindex(rec)
			l.due.put(rec, l.Behind().Has(rec) || l.Conflicts().Has(rec))
		}
	})
}

// Update makes one change, which no commit splits. The Editor must not outlive the call. An error means
// that the batch is full and cannot be committed, and that nothing was changed.
func (l *Ledger) Update(rec *Record, change func(Editor)) error {
	err := l.makeRoom()
	if err == nil {
		change(l.editor(rec))
	}
	return err
}

// makeRoom leaves a failed commit to Retry, or on a full disk each of thousands of notes would try it again.
func (l *Ledger) makeRoom() error {
	l.putRecords()
	switch {
	case l.batch.size < fullBatch:
		return l.batch.broken
	case l.failure != nil:
		return l.failure
	}
	return l.Flush()
}

func (l *Ledger) putRecords() {
	for name, rec := range l.unsaved {
		l.put(cache.Notes, rec.key(nil), encode(&stored{rec.State(), rec.intents, rec.loss}, with(l.bylines, codeRecord)))
		l.expireShown(rec)
		l.expireRemoval(rec)
		delete(l.unsaved, name)
	}
}

func (l *Ledger) put(table cache.Table, key string, value []byte) {
	l.batch.put(table, key, value)
	l.dirty()
}

func (l *Ledger) dirty() {
	if l.since.IsZero() {
		l.since = l.parts.Now()
	}
}

// Flush makes every change durable.
func (l *Ledger) Flush() error {
	if l.batch.broken != nil {
		return l.batch.broken
	}
	if !l.since.IsZero() {
		l.failure = l.commit()
	}
	if l.failure == nil {
		l.since = time.Time{}
		l.parts.Files.AfterCommit()
	}
	return l.failure
}

func (l *Ledger) commit() error {
	if err := l.parts.Files.BeforeCommit(); err != nil {
		return err
	}
	meta, err := json.Marshal(l.meta)
	if err != nil {
		return err
	}
	l.putRecords()
	return l.batch.commit(cache.Write{Table: cache.Meta, Key: metaKey, Value: meta})
}

// Retry repeats the last commit if it failed.
func (l *Ledger) Retry() error {
	if l.failure == nil {
		return nil
	}
	return l.Flush()
}

// Scrub has the cache rewrite its files, if text has been removed from it.
func (l *Ledger) Scrub() error {
	if !l.meta.Scrub {
		return nil
	}
	if err := l.Flush(); err != nil {
		return err
	}
	if err := l.parts.Cache.Scrub(); err != nil {
		return err
	}
	l.meta.Scrub = false
	l.dirty()
	return l.Flush()
}

// Unscrubbed reports whether Scrub has work to do.
func (l *Ledger) Unscrubbed() bool { return l.meta.Scrub }

// Since returns when the oldest uncommitted change was made, or the zero time.
func (l *Ledger) Since() time.Time { return l.since }

// Broken returns why the cache can never be used again, if so.
func (l *Ledger) Broken() error { return l.batch.broken }

// Trouble returns why nothing can be recorded just now, if so.
func (l *Ledger) Trouble() error { return cmp.Or(l.batch.broken, l.failure) }

// Order returns a number that grows with every revision that becomes known.
func (l *Ledger) Order() uint64 { return l.meta.Order }

func (l *Ledger) Home() Home { return l.meta.Home }

// SetHome stores a new description, and makes every change durable.
func (l *Ledger) SetHome(home Home) error {
	if l.meta.Home != home {
		l.meta.Home = home
		l.dirty()
	}
	return l.Flush()
}
