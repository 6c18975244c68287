package replica

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
)

// heldNotes lists every held note, once, by path.
func (r *Replica) heldNotes() []hold.Held {
	all := maps.Clone(r.tree.Unread())
	for _, h := range r.checkout.Obstacles() {
		all[h.Path] = h
	}
	for _, notes := range []ledger.Set{r.ledger.Pending(), r.ledger.Wipe()} {
		for rec := range notes.All() {
			for _, t := range rec.Tips() {
				if v := rec.Verdict(t); v.Reason != "" {
					all[rec.Path()] = hold.Explain(rec.Path(), v.Reason, v.Detail)
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b hold.Held) int { return cmp.Compare(a.Path, b.Path) })
}

// Allow lets a note be published as it is, and later with the same findings.
func (r *Replica) Allow(path string) error {
	return r.update(func() error {
		rec, err := r.known(path)
		if err != nil {
			return err
		}
		allowed := false
		err = r.ledger.Update(rec, func(e ledger.Editor) { allowed = e.Allow() })
		if err == nil && !allowed {
			return hint.With(history.Refuse(fs.ErrInvalid, "%s is not held for anything that it contains", path),
				"ohmem status lists the held notes, each with its way out")
		}
		signal(r.saved)
		return err
	})
}

// ConfirmDeletes releases a held wipe, and returns its notes.
func (r *Replica) ConfirmDeletes() (released []string, err error) {
	err = r.update(func() error {
		for _, rec := range append(r.ledger.Wipe().Sorted(), r.ledger.Losses().Sorted()...) {
			held := rec.Loss().Held
			if err := r.ledger.Update(rec, ledger.Editor.ClearLoss); err != nil {
				return err
			}
			if held {
				released = append(released, rec.Path())
			}
		}
		signal(r.saved)
		return nil
	})
	return released, err
}
