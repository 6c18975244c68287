package ledger

import (
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

const (
	// A removal is stored apart from its note's record, where a version that knows nothing of it passes it by.
	removalKey = "removed.1/" // the format's version, and then a note's name
	removalFor = 7 * 24 * time.Hour
)

// Removed are the notes that someone else has deleted or emptied lately.
func (x *index) Removed() Set { return Set{x.removed} }

// Removal returns how someone else deleted or emptied the note, if that stands and its week is not over.
func (rec *Record) Removal() (hold.Removal, bool) {
	if rec.removal == nil || rec.ledger.parts.Now().Sub(rec.removal.Arrived) >= removalFor {
		return hold.Removal{}, false
	}
	return *rec.removal, slices.ContainsFunc(rec.Heads(), func(h history.Revision) bool { return !h.Local && leavesNoText(h.Revision) })
}

func leavesNoText(rev note.Revision) bool { return rev.Size == 0 && rev.Move == "" }

// ClearRemoval forgets a removal that the user has accepted.
func (e Editor) ClearRemoval() { e.Record.ledger.setRemoval(e.Record, nil) }

func (l *Ledger) setRemoval(rec *Record, r *hold.Removal) {
	switch key := removalKey + string(rec.Name()); {
	case r != nil:
		l.put(cache.Meta, key, encode(r, codeRemoval))
	case rec.removal != nil:
		l.put(cache.Meta, key, nil)
	}
	rec.removal = r
	l.removed.put(rec, r != nil)
}

// recordRemoval follows the ingesting of an entry that was news.
func (l *Ledger) recordRemoval(rec *Record, rev note.Revision) {
	hadText := func(id note.ID) bool {
		parent, _ := rec.Revision(id)
		return parent.Size > 0
	}
	switch {
	case rev.Kind == note.Purge: // there is nothing left to bring back
		l.setRemoval(rec, nil)
	case leavesNoText(rev) && l.hasJoined() && slices.ContainsFunc(rev.Parents, hadText):
		source := hold.Source{Machine: rev.Machine, Author: rev.Author}
		l.setRemoval(rec, &hold.Removal{Source: source, Rev: rev.ID, Made: rev.Time, Arrived: l.parts.Now()})
	default:
		l.expireRemoval(rec)
	}
}

// hasJoined reports whether the log has ever been read to its end. Until then all of it is old history.
func (l *Ledger) hasJoined() bool {
	if l.joined == nil {
		l.joined = new(len(l.Manifest()) > 0)
	}
	return *l.joined
}

// expireRemoval forgets the removal of a note that is back: to delete it again is another matter.
func (l *Ledger) expireRemoval(rec *Record) {
	if _, stands := rec.Removal(); !stands && rec.removal != nil {
		l.setRemoval(rec, nil)
	}
}

// MarkWipes finds the wipes among the removals.
func (l *Ledger) MarkWipes() error {
	var notes []*Record
	var removals []*hold.Removal
	for _, rec := range l.Removed().Sorted() {
		if r, stands := rec.Removal(); stands {
			notes, removals = append(notes, rec), append(removals, &r)
		}
	}
	if !slices.ContainsFunc(removals, func(r *hold.Removal) bool { return r.Wipe.IsZero() }) {
		return nil
	}
	hold.MarkWipes(removals, int(one(l.anyPublishedText())))
	for i, rec := range notes {
		if removals[i].Wipe == rec.removal.Wipe {
			continue
		}
		if err := l.Update(rec, func(Editor) { l.setRemoval(rec, removals[i]) }); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) anyPublishedText() bool {
	for _, rec := range l.records {
		if slices.ContainsFunc(rec.State().Published, func(h history.Revision) bool { return h.Size > 0 }) {
			return true
		}
	}
	return false
}

// loadRemovals also deletes those that have ended, as they may have under a version that does not keep them.
func (l *Ledger) loadRemovals() {
	l.batch.each(cache.Meta, removalKey, func(key string, value []byte) {
		var r hold.Removal
		if rec := l.records[note.Name(key[len(removalKey):])]; rec != nil && l.batch.decoded(decode(value, &r, codeRemoval)) {
			rec.removal = &r
			l.removed.put(rec, true)
		}
	})
	for _, rec := range l.Removed().Sorted() {
		if l.batch.size < fullBatch { // the rest are left for the next time
			l.expireRemoval(rec)
		}
	}
}

func codeRemoval(r *hold.Removal, c *codec) {
	text(c, &r.Machine)
	text(c, &r.Author)
	c.fixed(r.Rev[:])
	c.time(&r.Made)
	c.time(&r.Arrived)
	c.fixed(r.Wipe[:])
}
