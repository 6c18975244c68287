package replica

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A restoration returns a note to an earlier revision, or to each version of a conflict. The zero
// Revision deletes it.
type restoration struct {
	rec  *ledger.Record
	from note.ID // what its file was at when this was decided
	to   []history.Revision
}

// restorationOf leaves out what would change nothing.
func restorationOf(rec *ledger.Record, to ...history.Revision) restoration {
	file := rec.File()
	return restoration{rec, file.Rev, slices.DeleteFunc(to, func(rev history.Revision) bool { return rev.Body == file.Body })}
}

func undeletion(rec *ledger.Record) restoration {
	return restorationOf(rec, rec.BeforeLoss(rec.Loss())...)
}

// Restore makes a note what it was at a revision. With no id it undoes the last change, which for a
// deleted note brings it back. What git did and the saves that are held with it count as one change.
func (r *Replica) Restore(e Edit, id string) (facts []history.Fact, err error) {
	err = r.update(func() error {
		if _, err := r.known(e.Path); err != nil {
			return err
		}
		rec, err := r.editable(e)
		if err != nil {
			return err
		}
		to, ok := history.BeforeGit(&rec.Note)
		if !ok {
			to, ok = rec.Previous()
		}
		if id != "" {
			to, err = find(rec, id)
		} else if !ok {
			err = hint.With(history.Refuse(fs.ErrNotExist, "%s has no earlier text to go back to", rec.Path()),
				"ohmem log NOTE lists its revisions, and ohmem restore NOTE@REV takes any of them")
		}
		if err == nil {
			facts, err = r.rewind(restorationOf(rec, to), e.Program)
		}
		if err != nil {
			return err
		}
		return r.write(rec) // under the same lock, as for any edit
	})
	return facts, err
}

// RestoreDeleted brings back a held wipe and the latest burst of deletions, including those of a slow
// wipe that were published before it was recognised. A burst goes back from the newest loss, and from
// each held one, until an hour passes without any.
func (r *Replica) RestoreDeleted(program string) ([]history.Fact, error) {
	type loss struct {
		hold.Loss
		rec *ledger.Record
	}
	var losses []loss
	err := r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		if !rec.Loss().At.IsZero() {
			losses = append(losses, loss{rec.Loss(), rec})
		} else if !rec.File().Exists() && !rec.File().Rev.IsZero() && rec.Own().Move == "" && r.ledger.Wipe().Len() == 0 {
			losses = append(losses, loss{hold.Loss{At: rec.Own().Time}, rec})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return b.At.Compare(a.At) })
	var burst []restoration
	var edge time.Time
	err = inBatches(r.core, losses, func(l loss) error {
		if len(burst) == 0 || l.Held || edge.Sub(l.At) <= hold.Window {
			burst, edge = append(burst, undeletion(l.rec)), l.At
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.restoreAll(burst, program)
}

// RestoreAt makes every note what it was at a time, by the clocks of the machines that wrote it.
func (r *Replica) RestoreAt(at time.Time, program string) ([]history.Fact, error) {
	var deletions, others []restoration // deletions go first, since they may free a name
	begun := false
	err := r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		then := rec.At(at)
		begun = begun || !then.ID.IsZero()
		switch {
		case rec.Forgot(then):
		case then.HasBody():
			others = append(others, restorationOf(rec, then))
		default:
			deletions = append(deletions, restorationOf(rec, then))
		}
		return nil
	})
	if err == nil && !begun {
		err = hint.With(history.Refuse(fs.ErrNotExist, "the history of this vault does not go back to %s", at.Format(time.DateTime)),
			"ohmem log shows where it starts")
	}
	if err != nil {
		return nil, err
	}
	facts, err := r.restoreAll(append(deletions, others...), program)
	slices.SortFunc(facts, func(a, b history.Fact) int { return cmp.Compare(a.Path, b.Path) })
	return facts, err
}

// restoreAll changes nothing unless all the text is here.
func (r *Replica) restoreAll(all []restoration, program string) ([]history.Fact, error) {
	all = slices.DeleteFunc(all, func(s restoration) bool { return len(s.to) == 0 })
	var missing history.Missing
	err := inBatches(r.core, all, func(s restoration) error {
		for _, to := range s.to {
			if _, err := r.oldText(to); errors.As(err, new(history.Missing)) {
				missing = append(missing, to)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && missing != nil {
		err = missing
	}
	facts := []history.Fact{}
	for batch := range slices.Chunk(all, batchSize) {
		if err != nil {
			break
		}
		err = r.update(func() error {
			for _, s := range batch {
				made, err := r.rewind(s, program)
				if err != nil {
					return err
				}
				facts = append(facts, made...)
			}
			return nil
		})
	}
	return facts, err
}

// rewind adds the revisions of a restoration. A note that has been saved since it was decided stays as it is.
func (r *Replica) rewind(s restoration, program string) ([]history.Fact, error) {
	var made []history.Revision
	for _, to := range s.to {
		body, err := r.oldText(to)
		if err == nil && s.rec.File().Rev == s.from {
			rev := note.Revision{Path: s.rec.Path(), Kind: note.Restore, Program: program, Body: to.Body, Size: to.Size}
			err = r.ledger.Update(s.rec, func(e ledger.Editor) {
				e.ClearLoss()
				made = append(made, r.tree.Replace(e, rev, body))
			})
		}
		if err != nil {
			return nil, err
		}
	}
	facts := make([]history.Fact, len(made))
	for i, rev := range made {
		facts[i] = s.rec.Fact(rev)
	}
	return facts, nil
}
