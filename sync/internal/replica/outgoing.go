package replica

import (
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
)

// Pending reports whether there is anything to publish.
func (l Link) Pending() bool {
	return get(l.core, func() bool {
		for rec := range l.ledger.Pending().All() {
			if len(rec.Publishable()) > 0 {
				return true
			}
		}
		return false
	})
}

// Outgoing returns the entries for each unpublished head that is not held, and cannot yet turn out to be
// half of a move or the start of a wipe.
func (l Link) Outgoing() (out []ledger.Entry, err error) {
	var revisions []note.Revision
	err = l.locked(func() error {
		for _, rec := range l.ledger.Conflicts().Sorted() {
			if err := l.merger.unasked(rec); err != nil {
				return err
			}
		}
		revisions = l.publishable()
		// Nothing is published that a crash could make this machine forget having made.
		return l.ledger.Flush()
	})
	if err != nil {
		return nil, err
	}
	return entriesOf(revisions)
}

func (l Link) publishable() []note.Revision {
	revisions := make([]note.Revision, 0, l.ledger.Pending().Len())
	waiting := map[note.Name]bool{}
	for _, path := range l.tree.Unpaired() {
		waiting[note.NameOf(path)] = true
	}
	if l.tree.LossesWait() > 0 {
		for rec := range l.ledger.Losses().All() {
			waiting[rec.Name()] = true
		}
	}
	space := note.MaxNotes - int(l.ledger.Total().Published)
	for _, rec := range l.ledger.Pending().Sorted() {
		if len(waiting) > 0 && (waiting[rec.Name()] || waiting[rec.LastName().Name()]) {
			continue
		}
		for _, tip := range rec.Publishable() {
			if !rec.Published() {
				space--
			}
			if rec.Published() || space >= 0 {
				revisions = append(revisions, l.revisionsFor(rec, tip)...)
			}
		}
	}
	return revisions
}

func (l Link) revisionsFor(rec *ledger.Record, tip history.Revision) []note.Revision {
	if !l.anonymous {
		return rec.BySession(tip)
	}
	revisions := rec.Outgoing(tip)
	for i := range revisions {
		revisions[i].Byline = note.Byline{}
	}
	return revisions
}

func entriesOf(revisions []note.Revision) ([]ledger.Entry, error) {
	entries := make([]ledger.Entry, 0, len(revisions))
	for _, rev := range revisions {
		line, err := manifest.NewEntry(rev)
		if err != nil {
			return nil, err
		}
		entries = append(entries, ledger.Entry{Revision: rev, Entry: line})
	}
	return entries, nil
}
