package replica

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/worktree"
)

// A merger decides when conflicts are merged, and remembers what need not be tried again.
type merger struct {
	ledger    *ledger.Ledger
	tree      *worktree.Tree
	warn      func(error)
	automatic bool
	tried     map[note.Name]*attempts
}

// attempts are what is known of merging one note.
type attempts struct {
	changes  uint64           // of the record; the next two hold only while this does
	declined bool             // no pair of its versions merges
	primed   bool             // no base is left to fetch
	clashes  map[note.ID]bool // pairs of versions, or each save of a note with many would try them all
}

func (m *merger) attempts(rec *ledger.Record) *attempts {
	a := m.tried[rec.Name()]
	switch {
	case a == nil:
		a = &attempts{changes: rec.Changes()}
		m.tried[rec.Name()] = a
	case a.changes != rec.Changes():
		*a = attempts{changes: rec.Changes(), clashes: a.clashes}
	}
	return a
}

// mayMerge reports whether unasked would try a note.
func (m *merger) mayMerge(rec *ledger.Record) bool {
	if !m.ledger.Conflicts().Has(rec) {
		delete(m.tried, rec.Name())
		return false
	}
	return m.automatic && !m.attempts(rec).declined
}

// unasked applies every clean merge of two versions, in an order that is the same on any machine.
func (m *merger) unasked(rec *ledger.Record) error {
	for m.mayMerge(rec) {
		versions := rec.Versions()
		slices.SortFunc(versions, func(a, b history.Version) int { return bytes.Compare(a[0].Body[:], b[0].Body[:]) })
		o, err := m.anyPair(rec, versions)
		if err != nil {
			m.attempts(rec).declined = !errors.As(err, new(history.Missing))
			return nil
		}
		if err := m.ledger.Update(rec, func(e ledger.Editor) { e.RecordMerge(o, "") }); err != nil {
			return err
		}
		if len(rec.Versions()) >= len(versions) { // a bug, which must not keep the mutex for ever
			m.attempts(rec).declined = true
			m.warn(fmt.Errorf("a merge of %s settled nothing", rec.Path()))
		}
	}
	return nil
}

func (m *merger) anyPair(rec *ledger.Record, versions []history.Version) (history.Outcome, error) {
	failure, tried, clashes := history.ErrConflict, m.attempts(rec), map[note.ID]bool{}
	for i, a := range versions {
		for _, b := range versions[i+1:] {
			pair := history.MergeID(append(a.IDs(), b.IDs()...), note.Hash{})
			if tried.clashes[pair] {
				clashes[pair] = true
				continue
			}
			switch o, err := m.merge(rec, []history.Version{a, b}, false); {
			case err == nil:
				return o, nil
			case errors.As(err, new(history.Missing)):
				failure = err
			default:
				clashes[pair] = o.Final
			}
		}
	}
	tried.clashes = clashes
	return history.Outcome{}, failure
}

// merge is Note.Merge, unless a hold or the files forbid it.
func (m *merger) merge(rec *ledger.Record, sides []history.Version, asked bool) (history.Outcome, error) {
	for _, t := range rec.Tips() {
		reason := rec.Verdict(t).Reason
		if reason != "" && slices.Concat(sides...).Has(t.ID) {
			return history.Outcome{}, history.Decline("one version is held (%s)", reason)
		}
	}
	o, err := rec.Merge(sides, asked)
	if err == nil && o.Moved != nil && m.tree.JustGone(o.Moved) {
		err = history.Decline("it was moved to %s, which has just gone", o.Moved.Path())
	}
	return o, err
}
