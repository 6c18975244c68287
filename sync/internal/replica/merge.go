package replica

import (
	"fmt"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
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
	changes  uint64          // of the record; the next three hold only while this does
	declined bool            // no two of its versions merge unasked
	primed   bool            // no base is left to fetch
	missed   history.Missing // what a merge turned out to need

	loose, strict history.Clashes
}

// miss has some texts fetched. Where versions clash, a merge may need bases that were not foreseen.
func (a *attempts) miss(missing history.Missing) {
	if missing != nil {
		a.missed, a.primed = a.missed.With(missing), false
	}
}

func (m *merger) attempts(rec *ledger.Record) *attempts {
	a := m.tried[rec.Name()]
	switch {
	case a == nil:
		a = &attempts{changes: rec.Changes()}
		m.tried[rec.Name()] = a
	case a.changes != rec.Changes():
		*a = attempts{changes: rec.Changes(), loose: a.loose, strict: a.strict}
	}
	return a
}

// setAutomatic says whether conflicts are merged unasked. Those that wait are then looked at afresh.
func (m *merger) setAutomatic(on bool) {
	if on && !m.automatic {
		clear(m.tried)
		for rec := range m.ledger.Conflicts().All() {
			m.ledger.SetDue(rec, true)
		}
	}
	m.automatic = on
}

// mayMerge reports whether unasked would try a note.
func (m *merger) mayMerge(rec *ledger.Record) bool {
	if !m.ledger.Conflicts().Has(rec) {
		delete(m.tried, rec.Name())
		return false
	}
	return m.automatic && !m.attempts(rec).declined
}

// unasked applies the strict merge to every version that it can settle, if merging is automatic.
func (m *merger) unasked(rec *ledger.Record) error {
	for m.mayMerge(rec) {
		before, merge := len(rec.Versions()), m.strictly(rec)
		if merge.Settles() == 0 {
			m.attempts(rec).declined = merge.Missing == nil
			return nil
		}
		if err := m.ledger.Update(rec, func(e ledger.Editor) { e.RecordMerge(merge, "") }); err != nil {
			return err
		}
		if len(rec.Versions()) >= before { // a bug, which must not keep the mutex for ever
			m.attempts(rec).declined = true
			m.warn(fmt.Errorf("merging %s did not resolve any of its versions", rec.Path()))
		}
	}
	return nil
}

// missing returns the texts that a merge of a note's versions needs and lacks.
func (m *merger) missing(rec *ledger.Record) history.Missing {
	versions, _ := rec.Sides()
	tried := m.attempts(rec)
	missing := rec.Needs(versions, m.terms(rec, history.Terms{Asked: true, Clashes: tried.loose}))
	if missing == nil && m.automatic {
		missing = rec.Needs(versions, m.terms(rec, history.Terms{Clashes: tried.strict}))
	}
	return missing.With(tried.missed)
}

// strictly works out the merge that is made unasked.
func (m *merger) strictly(rec *ledger.Record) history.Merge {
	tried := m.attempts(rec)
	merge := rec.Merge(rec.Versions(), m.terms(rec, history.Terms{Clashes: tried.strict}))
	tried.strict = merge.Clashes
	tried.miss(merge.Missing)
	return merge
}

// preview works out what an asked merge would make of the first side, which is this machine's.
func (m *merger) preview(rec *ledger.Record, sides []history.Version) history.Merge {
	return m.loosely(rec, sides, history.Terms{Asked: true, Preview: true, Clashes: m.attempts(rec).loose})
}

// asked works out a merge that has been asked for, which no earlier refusal should stand in the way of.
func (m *merger) asked(rec *ledger.Record, sides []history.Version) history.Merge {
	return m.loosely(rec, sides, history.Terms{Asked: true})
}

func (m *merger) loosely(rec *ledger.Record, sides []history.Version, terms history.Terms) history.Merge {
	tried, merge := m.attempts(rec), rec.Merge(sides, m.terms(rec, terms))
	tried.loose = merge.Clashes
	tried.miss(merge.Missing)
	return merge
}

// terms adds what the holds and the files forbid.
func (m *merger) terms(rec *ledger.Record, terms history.Terms) history.Terms {
	terms.JustGone = m.tree.JustGone
	terms.Held = func(v history.Version) hold.Reason {
		for _, t := range rec.Tips() {
			if v.Has(t.ID) && rec.Verdict(t).Reason != "" {
				return rec.Verdict(t).Reason
			}
		}
		return ""
	}
	return terms
}
