package replica

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// ErrUnseen means that a note was not allowed, because it is held for more than was shown.
var ErrUnseen = errors.New("the note has findings that were not shown")

// MarkShown records that a person was shown the findings of these tips, by their note's path.
func (r *Replica) MarkShown(tips map[string][]note.ID) error {
	return r.locked(func() error {
		for path, shown := range tips {
			if err := r.ledger.Update(r.ledger.Record(path), func(e ledger.Editor) { e.SetShownTips(shown) }); err != nil {
				return err
			}
		}
		return r.ledger.Flush()
	})
}

// Allow lets a note be published as it is, and later with the same findings, and returns what it was held
// for. It refuses a note with findings that the shown tips lack, and the refusal counts as showing them.
// With no tips it goes by those that were last marked, and if there are none it allows everything.
func (r *Replica) Allow(path string, shown []note.ID) (allowed hold.Held, err error) {
	var refusal error
	err = r.update(func() error {
		rec, err := r.known(path)
		if err != nil {
			return err
		}
		allowed = findings(rec, stored)
		if allowed.Reason == "" {
			return hint.With(history.Refuse(fs.ErrInvalid, "%s is not held because of its text", path),
				"ohmem status lists the held notes, and what to do about each")
		}
		refusal = checkShown(rec, shown)
		if refusal != nil {
			return r.ledger.Update(rec, func(e ledger.Editor) { e.SetShownTips(allowed.Tips) })
		}
		defer signal(r.saved)
		return r.ledger.Update(rec, func(e ledger.Editor) {
			if history.HeldForGit(e.Note) {
				e.ClearLoss()
			}
			e.Allow()
		})
	})
	if err := cmp.Or(err, refusal); err != nil {
		return hold.Held{}, err
	}
	return allowed, nil
}

func checkShown(rec *ledger.Record, shown []note.ID) error {
	if len(shown) == 0 {
		shown = rec.ShownTips()
	}
	if len(shown) == 0 {
		return nil
	}
	unseen := findings(rec, func(t history.Tip) hold.Verdict { return history.Unseen(&rec.Note, t, shown) })
	if unseen.Reason == "" {
		return nil
	}
	message := fmt.Sprintf("%s was not allowed, because it has a new problem since ohmem last reported on it: %s", rec.Path(), unseen.Detail)
	if all := findings(rec, stored); all.Detail != unseen.Detail {
		message += ". It is now held for: " + all.Detail
	}
	return hint.With(history.Refuse(ErrUnseen, "%s", message), "fix the note, or allow it again to publish it as it is")
}

func stored(t history.Tip) hold.Verdict { return t.Hold }

// findings explains in one the verdicts on all of a note's held tips. The first gives the reason.
func findings(rec *ledger.Record, verdict func(history.Tip) hold.Verdict) (all hold.Held) {
	var details []string
	for _, t := range history.HeldTips(&rec.Note) {
		v := verdict(t)
		if v.Reason == "" {
			continue
		}
		h := hold.Explain(rec.Path(), v.Reason, v.Detail)
		if all.Reason == "" {
			all = h
		}
		all.Tips, details = append(all.Tips, t.ID), append(details, whereIs(rec, t)+h.Detail)
	}
	all.Detail = strings.Join(details, "; ")
	return all
}

// whereIs says whose lines a verdict counts, unless they are those of the note's own file.
func whereIs(rec *ledger.Record, t history.Tip) string {
	has := func(b history.Baseline) bool { return b.Body == t.Body }
	if has(rec.File()) {
		return ""
	}
	if i := slices.IndexFunc(rec.Siblings(), has); i >= 0 {
		return "in " + rec.Siblings()[i].Path + ", "
	}
	return fmt.Sprintf("in revision %.8s, ", t.ID)
}

// rescreen brings stored verdicts up to date. What a full disk refuses stays held, and is tried at the next start.
func (r *Replica) rescreen() {
	for _, rec := range r.ledger.Pending().Sorted() {
		if len(history.HeldTips(&rec.Note)) > 0 {
			_ = r.ledger.Update(rec, ledger.Editor.Rescreen)
		}
	}
}
