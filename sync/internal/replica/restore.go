package replica

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
)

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
		s, err := restorationTo(rec, id)
		if err == nil {
			facts, err = r.rewind(s, e)
		}
		if err != nil {
			return err
		}
		return r.write(rec) // under the same lock, as for any edit
	})
	return facts, err
}

func restorationTo(rec *ledger.Record, id string) (restoration, error) {
	if id != "" {
		to, err := find(rec, id)
		return restorationOf(rec, to), err
	}
	if to, ok := history.BeforeGit(&rec.Note); ok {
		return restorationOf(rec, to), nil
	}
	if _, ok := rec.Withdrawal(rec.Loss()); ok {
		return undeletion(rec), nil
	}
	if to, ok := rec.Previous(); ok {
		return restorationOf(rec, to), nil
	}
	return restoration{}, hint.With(history.Refuse(fs.ErrNotExist, "%s has no earlier text to go back to", rec.Path()),
		"ohmem log NOTE lists its revisions, and ohmem restore NOTE@REV restores any of them")
}

// RestoreAt makes every note what it was at a time, by the clocks of the machines that wrote it. It changes
// nothing unless all the text is here.
func (r *Replica) RestoreAt(at time.Time, program string) ([]history.Fact, error) {
	all, err := r.planAt(at)
	if err != nil {
		return nil, err
	}
	facts, err := r.rewindAll(all, program)
	slices.SortFunc(facts, func(a, b history.Fact) int { return cmp.Compare(a.Path, b.Path) })
	return facts, err
}

// PlanRestoreAt returns the paths that RestoreAt would change, and whether it would delete each.
func (r *Replica) PlanRestoreAt(at time.Time) (deleted map[string]bool, err error) {
	all, err := r.planAt(at)
	if err != nil && !errors.As(err, new(history.Missing)) {
		return nil, err
	}
	deleted = map[string]bool{}
	err = inBatches(r.core, all, func(s restoration) error {
		deleted[s.rec.Path()] = !s.to[0].HasBody()
		return nil
	})
	return deleted, err
}

// planAt returns what it takes to go back to a time. The plan is whole even if the error is Missing.
func (r *Replica) planAt(at time.Time) ([]restoration, error) {
	var deletions, others []restoration // deletions go first, since they may free a name
	begun := false
	err := r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		then := rec.At(at)
		begun = begun || !then.ID.IsZero()
		switch s := restorationOf(rec, then); {
		case rec.Forgot(then), s.idle():
		case then.HasBody():
			others = append(others, s)
		default:
			deletions = append(deletions, s)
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
	return append(deletions, others...), r.checkTexts(others)
}

// checkTexts returns why a text that some restorations need is gone, or else Missing for all that are not here.
func (r *Replica) checkTexts(all []restoration) error {
	var missing history.Missing
	err := inBatches(r.core, all, func(s restoration) error {
		_, absent, gone := r.sortTexts(s)
		missing = append(missing, absent...)
		return gone
	})
	if err == nil && missing != nil {
		return missing
	}
	return err
}
