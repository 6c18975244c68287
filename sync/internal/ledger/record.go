package ledger

import (
	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// An Intent is one change to a file, made durable before the file is touched.
type Intent struct {
	From, To history.Baseline
	Staged   string // holds the new bytes before the change, and the displaced ones after
	Sibling  bool
	BackUp   bool
	Done     bool // only the displaced file is left, which someone is still writing
}

// A Record is all that is known about a note.
type Record struct {
	history.Note
	ledger  *Ledger
	id      note.ID
	intents []Intent
	loss    hold.Loss
	dropped Dropped
	removal *hold.Removal
	changes uint64
	indexed indexed
}

func (l *Ledger) newRecord(id note.ID, s stored) *Record {
	rec := &Record{ledger: l, id: id, intents: s.intents, loss: s.loss}
	rec.Note = history.New(s.State, store{rec})
	return rec
}

// Record returns the record of the note at a path. A new one is kept once it is changed.
func (l *Ledger) Record(path string) *Record {
	name := note.NameOf(path)
	if rec := l.records[name]; rec != nil {
		return rec
	}
	return l.newRecord(name.ID(), stored{State: history.State{Name: name}})
}

// Intents returns the changes to the note's files that check-out has begun.
func (rec *Record) Intents() []Intent { return rec.intents }

func (rec *Record) Loss() hold.Loss { return rec.loss }

// Changes counts the changes to the record since it was loaded. What was worked out from it holds for as
// long as this stays the same.
func (rec *Record) Changes() uint64 { return rec.changes }

// Uncommitted reports whether the text of the note's file has yet to reach the cache.
func (rec *Record) Uncommitted() bool {
	body := rec.File().Body
	writes, key := rec.ledger.batch.writes, rec.key(body[:])
	return writes[slot{cache.Bodies, key}] != nil || writes[slot{cache.Patches, key}] != nil
}

// key returns the cache's key for something of this note's.
func (rec *Record) key(suffix []byte) string { return keyOf(rec.id, suffix) }

func keyOf(noteID note.ID, suffix []byte) string { return string(noteID[:]) + string(suffix) }

// store is a record's history.Store.
type store struct{ rec *Record }

func (s store) Revision(id note.ID) (rev history.Revision, ok bool) {
	b := &s.rec.ledger.batch
	data, ok := b.get(cache.Revisions, s.rec.key(id[:]))
	return rev, ok && b.decoded(decode(data, &rev, with(s.rec.ledger.bylines, codeRevision)))
}

func (s store) Revisions() (all []history.Revision) {
	b := &s.rec.ledger.batch
	b.each(cache.Revisions, s.rec.key(nil), func(_ string, data []byte) {
		var rev history.Revision
		if b.decoded(decode(data, &rev, with(s.rec.ledger.bylines, codeRevision))) {
			all = append(all, rev)
		}
	})
	return all
}

func (s store) Body(hash note.Hash) ([]byte, bool) { return s.rec.bodies().text(hash) }

func (s store) Other(path string) *history.Note { return &s.rec.ledger.Record(path).Note }

// CommittedText returns the text of a revision, if it can be read from what has been committed. Unlike
// the rest of a ledger, it may run while other calls are made.
func (l *Ledger) CommittedText(name note.Name, id note.ID) ([]byte, bool) {
	var rev history.Revision
	noteID := name.ID()
	data, ok := l.committed(cache.Revisions, keyOf(noteID, id[:]))
	if !ok || decode(data, &rev, with(l.bylines, codeRevision)) != nil {
		return nil, false
	}
	return bodies{noteID, l.committed}.text(rev.Body)
}

func (l *Ledger) committed(table cache.Table, key string) ([]byte, bool) {
	value, err := l.parts.Cache.Get(table, key)
	return value, err == nil
}

// EachRevision visits the committed revisions of every note. It too may run while other calls are made.
func (l *Ledger) EachRevision(visit func(history.Revision)) error {
	var damage error
	err := l.parts.Cache.Each(cache.Revisions, "", func(_ string, data []byte) bool {
		var rev history.Revision
		damage = decode(data, &rev, with(l.bylines, codeRevision))
		if damage == nil && rev.Listed() {
			visit(rev)
		}
		return damage == nil
	})
	if damage != nil {
		return l.parts.Cache.Condemn(damage)
	}
	return err
}
