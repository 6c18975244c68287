package replica

import (
	"errors"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
)

// ErrSuperseded means that a text was not imported, because its note once had it and has gone on since.
var ErrSuperseded = errors.New("the note has been changed, moved or deleted since it had that text")

// reimport deals with an imported text that a known revision has, and reports whether it has yet to reach a file.
func (r *Replica) reimport(rec *ledger.Record, known history.Revision, body []byte) (added bool, err error) {
	shows := func(b history.Baseline) bool { return b.Body == known.Body && !b.Edited }
	switch {
	case shows(rec.File()), slices.ContainsFunc(rec.Siblings(), shows):
		return false, nil
	case !rec.Heads().Has(known.ID):
		return false, ErrSuperseded
	}
	r.ledger.SetDue(rec, true)
	return true, r.ledger.Update(rec, func(e ledger.Editor) { e.PutBody(known.Body, body) })
}
