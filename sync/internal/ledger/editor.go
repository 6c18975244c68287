package ledger

import (
	"cmp"
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// An Editor changes a record during an Update.
type Editor struct {
	history.Editor
	Record *Record
	byline note.Byline
}

func (l *Ledger) editor(rec *Record) Editor { return writer{Record: rec}.editor() }

// By returns an editor whose drafts have a byline.
func (e Editor) By(byline note.Byline) Editor { return writer{e.Record, byline}.editor() }

// Also returns the editor of another record, for a change that must be committed with this one.
func (e Editor) Also(rec *Record) Editor { return writer{rec, e.byline}.editor() }

// SetBaseline records what a file now is. If that is another revision, the note is due for check-out.
func (e Editor) SetBaseline(b history.Baseline, sibling bool) (old history.Baseline) {
	old = e.File()
	if sibling {
		old = e.Sibling(b.Path)
	}
	if old.Rev != b.Rev || old.Body != b.Body {
		e.Record.ledger.due[e.Name()] = e.Record
	}
	e.Editor.SetBaseline(b, sibling)
	if !sibling && old.Body != b.Body {
		e.reviewDropped()
	}
	return old
}

func (e Editor) SetIntents(intents []Intent) {
	e.Record.intents = append([]Intent(nil), intents...)
	e.Record.changed()
}

func (e Editor) PutBody(hash note.Hash, body []byte) { writer{Record: e.Record}.PutBody(hash, body) }

// MarkStale says what the next capture of a note descends from. Unlike an Update it is never refused,
// since the save that it is about goes ahead even on a full disk.
func (l *Ledger) MarkStale(rec *Record, parent note.ID) {
	if b := rec.File(); b.Stale != parent {
		b.Stale, b.Sure = parent, false
		l.editor(rec).SetBaseline(b, false)
	}
}

// DropIntents gives up the changes to files that have not been made, and returns their staged files. It
// is never refused, since it is what follows a refusal.
func (l *Ledger) DropIntents(rec *Record) (staged []string) {
	done := slices.DeleteFunc(slices.Clone(rec.intents), func(in Intent) bool {
		if !in.Done {
			staged = append(staged, in.Staged)
		}
		return !in.Done
	})
	if staged != nil {
		l.editor(rec).SetIntents(done)
	}
	return staged
}

func (rec *Record) changed() {
	rec.changes++
	rec.ledger.unsaved[rec.Name()] = rec
	rec.ledger.dirty()
	rec.ledger.reindex(rec)
}

// writer is a record's history.Writer.
type writer struct {
	*Record
	byline note.Byline
}

func (w writer) editor() Editor { return Editor{history.Edit(&w.Note, w), w.Record, w.byline} }

func (w writer) NextOrder() uint64 {
	w.ledger.meta.Order++
	return w.ledger.meta.Order
}

func (w writer) Stamp(rev note.Revision) note.Revision {
	if rev.ID.IsZero() {
		rev.ID = w.ledger.parts.NewID()
	}
	if rev.Time.IsZero() {
		rev.Time = w.ledger.parts.Now()
	}
	rev.Machine, rev.Time = w.ledger.parts.Machine, rev.Time.UTC().Truncate(time.Millisecond)
	if rev.Unasked() {
		return rev
	}
	rev.Byline = cmp.Or(rev.Byline, w.byline)
	if rev.Byline == (note.Byline{}) && w.ledger.parts.Byline != nil {
		rev.Byline = w.ledger.parts.Byline(rev.Time)
	}
	return rev
}

func (w writer) PutRevision(rev history.Revision) {
	w.ledger.put(cache.Revisions, w.key(rev.ID[:]), encode(&rev, with(w.ledger.bylines, codeRevision)))
}

func (w writer) PutBody(hash note.Hash, body []byte) { w.putBody(hash, body, w.File().Body) }

func (w writer) Drafted(rev history.Revision) {
	// Saving a text ends a loss. A merge of other machines' versions has text too, and undoes nothing here.
	if rev.Kind == note.Save && rev.Size > 0 || !slices.ContainsFunc(w.Tips(), func(t history.Tip) bool { return t.Size == 0 }) {
		w.loss = hold.Loss{}
	}
	w.ledger.due[w.Name()] = w.Record
	w.ledger.parts.Saved()
}

func (w writer) Changed() { w.changed() }

func (w writer) Edit(name note.Name) history.Editor {
	return writer{w.ledger.Record(string(name)), w.byline}.editor().Editor
}
