package replica

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A Wipe is many notes that someone else deleted or emptied together, and that are not back.
type Wipe struct {
	ID note.ID
	hold.Source
	Arrived time.Time // the last of them
	Paths   []string
}

// wipes lists them oldest first.
func (r *Replica) wipes() []*Wipe {
	byID := map[note.ID]*Wipe{}
	for rec := range r.ledger.Removed().All() {
		removal, ok := wiped(rec)
		if !ok {
			continue
		}
		w := byID[removal.Wipe]
		if w == nil {
			w = &Wipe{ID: removal.Wipe, Source: removal.Source}
			byID[w.ID] = w
		}
		w.Paths = append(w.Paths, rec.Path())
		if removal.Arrived.After(w.Arrived) {
			w.Arrived = removal.Arrived
		}
	}
	for _, w := range byID {
		slices.Sort(w.Paths)
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *Wipe) int { return cmp.Or(a.Arrived.Compare(b.Arrived), a.ID.Compare(b.ID)) })
}

// wiped leaves out a note that has yet to be checked out, and one in which the removal met an edit.
func wiped(rec *ledger.Record) (hold.Removal, bool) {
	removal, stands := rec.Removal()
	gone := !rec.File().Rev.IsZero() && rec.File().Stat.Size == 0 && !slices.ContainsFunc(rec.Heads(), func(h history.Revision) bool { return h.Size > 0 })
	return removal, stands && gone && !removal.Wipe.IsZero()
}

// removedIn returns the notes of the wipe whose id starts as given.
func (r *Replica) removedIn(id string) (notes []*ledger.Record, err error) {
	ids := map[note.ID]bool{}
	err = r.eachOf(r.ledger.Removed(), func(rec *ledger.Record) error {
		if removal, ok := rec.Removal(); ok && !removal.Wipe.IsZero() && strings.HasPrefix(removal.Wipe.String(), strings.ToLower(id)) {
			notes, ids[removal.Wipe] = append(notes, rec), true
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(id) < shortestID:
		err = history.Refuse(fs.ErrInvalid, "%q is too short for the id of a deletion report: give at least %d digits", id, shortestID)
	case len(ids) == 0:
		err = history.Refuse(fs.ErrNotExist, "no deletions are reported under the id %q: they may have been restored or accepted already, or be over a week old", id)
	case len(ids) > 1:
		err = history.Refuse(fs.ErrInvalid, "%d deletion reports have an id that starts with %s", len(ids), id)
	default:
		return notes, nil
	}
	return nil, hint.With(err, "`ohmem status` lists the reports with their ids, and `ohmem restore NOTE` brings back any one note")
}

// UndoWipe is RestoreDeleted for the notes of one wipe that nobody has written since.
func (r *Replica) UndoWipe(id, program string, fetched bool) ([]history.Fact, error) {
	r.undeleting.Lock()
	defer r.undeleting.Unlock()
	notes, err := r.removedIn(id)
	if err != nil {
		return nil, err
	}
	var all []restoration
	err = inBatches(r.core, notes, func(rec *ledger.Record) error {
		if r.tree.Capture(rec.Path())[0] != nil { // it is being saved, and so is back
			return nil
		}
		if removal, ok := wiped(rec); ok {
			all = append(all, restorationOf(rec, rec.BeforeLoss(hold.Loss{At: removal.Arrived})...))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.bringBack(all, program, fetched)
}

// AcceptWipe ends the report of a wipe. It changes no note.
func (r *Replica) AcceptWipe(id string) error {
	notes, err := r.removedIn(id)
	if err == nil {
		err = inBatches(r.core, notes, func(rec *ledger.Record) error { return r.ledger.Update(rec, ledger.Editor.ClearRemoval) })
	}
	if err != nil {
		return err
	}
	return r.locked(r.ledger.Flush)
}
