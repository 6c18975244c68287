package replica

import (
	"errors"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A restoration returns a note to an earlier revision, or to each version of a conflict. The zero
// Revision deletes it.
type restoration struct {
	rec       *ledger.Record
	from      note.ID // what its file was at when this was decided
	to        []history.Revision
	withdraws bool // it undoes the unpublished loss of a note in conflict
}

// restorationOf leaves out what would change nothing.
func restorationOf(rec *ledger.Record, to ...history.Revision) restoration {
	file := rec.File()
	s := restoration{rec: rec, from: file.Rev, to: slices.DeleteFunc(to, func(rev history.Revision) bool { return rev.Body == file.Body })}
	if len(s.to) == 1 && s.to[0].HasBody() {
		w, ok := rec.Withdrawal(rec.Loss())
		s.withdraws = ok && w.Replaced[0].Body == s.to[0].Body // to ask for another side is to choose it
	}
	return s
}

func undeletion(rec *ledger.Record) restoration {
	s := restorationOf(rec, rec.BeforeLoss(rec.Loss())...)
	_, s.withdraws = rec.Withdrawal(rec.Loss())
	return s
}

func (s restoration) idle() bool { return len(s.to) == 0 && !s.withdraws }

// sortTexts tells apart the texts of a restoration that are here and those that the store may have, and
// says why any other is gone. A withdrawal needs none, since check-out sees to the text of heads.
func (r *Replica) sortTexts(s restoration) (here []history.Revision, missing history.Missing, gone error) {
	for _, to := range s.to {
		switch _, err := r.oldText(to); {
		case err == nil:
			here = append(here, to)
		case s.withdraws:
		case errors.As(err, new(history.Missing)):
			missing = append(missing, to)
		default:
			gone = err
		}
	}
	return here, missing, gone
}

// rewindAll carries out restorations in batches, and returns the revisions that it made.
func (r *Replica) rewindAll(all []restoration, program string) ([]history.Fact, error) {
	facts := []history.Fact{}
	for batch := range slices.Chunk(all, batchSize) {
		err := r.update(func() error {
			made, err := r.rewindBatch(batch, program)
			facts = append(facts, made...)
			return err
		})
		if err != nil {
			return facts, err
		}
	}
	return facts, nil
}

// rewindBatch captures and writes each withdrawn note under the one lock. A save in between would seem to
// have been made from the text that is coming back.
func (r *Replica) rewindBatch(batch []restoration, program string) (facts []history.Fact, err error) {
	var withdrawn []*ledger.Record
	for _, s := range batch {
		if s.withdraws {
			if r.tree.Capture(s.rec.Path())[0] != nil || r.tree.InUse(s.rec.File()) {
				continue
			}
			withdrawn = append(withdrawn, s.rec)
		}
		made, err := r.rewind(s, Edit{Program: program})
		if err != nil {
			return facts, err
		}
		facts = append(facts, made...)
	}
	if len(withdrawn) == 0 {
		return facts, nil
	}
	return facts, r.write(withdrawn...)
}

// rewind adds the revisions of a restoration. A note that has been saved since it was decided stays as it is.
func (r *Replica) rewind(s restoration, by Edit) (facts []history.Fact, err error) {
	if s.rec.File().Rev != s.from {
		return nil, nil
	}
	var made []history.Revision
	if w, ok := s.rec.Withdrawal(s.rec.Loss()); ok && s.withdraws {
		err = r.draftBy(by, s.rec, func(e ledger.Editor) {
			e.ClearLoss()
			made = e.Withdraw(w, by.Program)
			r.ledger.SetDue(s.rec, true)
		})
	} else {
		made, err = r.draftRestores(s, by)
	}
	for _, rev := range made {
		facts = append(facts, s.rec.Fact(rev))
	}
	return facts, err
}

func (r *Replica) draftRestores(s restoration, by Edit) (made []history.Revision, err error) {
	for _, to := range s.to {
		body, err := r.oldText(to)
		if err == nil {
			rev := note.Revision{Path: s.rec.Path(), Kind: note.Restore, Program: by.Program, Body: to.Body, Size: to.Size}
			err = r.draftBy(by, s.rec, func(e ledger.Editor) {
				e.ClearLoss()
				made = append(made, r.tree.Replace(e, rev, body))
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return made, nil
}
