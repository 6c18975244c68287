package replica

import (
	"cmp"
	"maps"
	"slices"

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
			if h := whyHeld(rec); h.Reason != "" {
				all[h.Path] = h
			}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b hold.Held) int { return cmp.Compare(a.Path, b.Path) })
}

// TooLarge returns the notes whose files are too large to record, in no order.
func (r *Replica) TooLarge() (paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range r.tree.Unread() {
		if h.Reason == hold.TooLarge {
			paths = append(paths, h.Path)
		}
	}
	return paths
}

// whyHeld explains a note's held drafts. A weightier reason comes before their findings, and does not hide them.
func whyHeld(rec *ledger.Record) hold.Held {
	found := findings(rec, stored)
	for _, t := range rec.Tips() {
		if v := rec.Verdict(t); v != t.Hold {
			h := hold.Explain(rec.Path(), v.Reason, found.Detail)
			h.Tips = found.Tips
			return h
		}
	}
	return found
}

// ConfirmDeletes releases a held wipe, and returns its notes.
func (r *Replica) ConfirmDeletes() (released []string, err error) {
	err = r.update(func() error {
		released, err = r.confirm(r.ledger.Wipe().Sorted())
		return err
	})
	return released, err
}

// ConfirmDeletesOf releases the held deletions that were shown, if their notes are still at them.
func (r *Replica) ConfirmDeletesOf(shown []Ref) (released []string, err error) {
	current, err := r.stillAt(shown)
	if err != nil {
		return nil, err
	}
	err = r.update(func() error {
		var held []*ledger.Record
		for _, s := range current {
			if rec := r.ledger.Record(s.Path); s.holds(rec) && rec.Loss().Held {
				held = append(held, rec)
			}
		}
		if len(held) > 0 {
			released, err = r.confirm(held)
		}
		return err
	})
	return released, err
}

// confirm releases some notes of a wipe. With the last of them the count of losses starts again, or those
// that went before the wipe was recognised would make another of the next deletion.
func (r *Replica) confirm(held []*ledger.Record) (released []string, err error) {
	defer signal(r.saved)
	if len(held) == r.ledger.Wipe().Len() {
		held = append(held, r.ledger.Losses().Sorted()...)
	}
	for _, rec := range held {
		wasHeld := rec.Loss().Held
		if err := r.ledger.Update(rec, ledger.Editor.ClearLoss); err != nil {
			return released, err
		}
		if wasHeld {
			released = append(released, rec.Path())
		}
	}
	return released, nil
}
