package replica

import (
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// arrivals gathers the new notes of one pull as their text comes in, so that they can be written before it ends.
type arrivals struct {
	notes []*ledger.Record
	// The pull also removes a file. A new note may need that name, or be the same note under another.
	removes bool
}

// consider is told of every note that the pull changes, before any text comes.
func (a *arrivals) consider(rec *ledger.Record) {
	a.removes = a.removes || rec.File().Exists() && slices.ContainsFunc(rec.Heads(), history.Revision.Deleted)
}

// add returns the notes to check out now, if any.
func (a *arrivals) add(rec *ledger.Record, supplied note.ID) (batch []*ledger.Record) {
	if heads := rec.Heads(); !a.removes && rec.File().Rev.IsZero() && len(heads) == 1 && heads[0].ID == supplied {
		a.notes = append(a.notes, rec)
	}
	if len(a.notes) == batchSize {
		batch, a.notes = a.notes, nil
	}
	return batch
}
