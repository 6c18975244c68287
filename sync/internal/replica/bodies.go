package replica

import (
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

const retryFetch = time.Minute

// Body returns the text of a revision, unless it is not here or has been forgotten.
func (l Link) Body(of note.Revision) ([]byte, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rec := l.ledger.Record(of.Path)
	if rev, ok := rec.Revision(of.ID); !ok || rec.Forgot(rev) {
		return nil, false
	}
	return rec.Body(of.Body)
}

// Wanted returns the revisions to fetch: heads whose text is not here, and then the bases of conflicts,
// so that they can be merged offline. Supplying those may reveal more. A broken cache wants nothing
// more, and the next call that changes it says so.
func (l Link) Wanted() (wanted []note.Revision) {
	_ = l.eachOf(l.ledger.Behind(), func(rec *ledger.Record) error {
		l.arrivals.consider(rec)
		for _, v := range rec.Versions() {
			if _, here := rec.Body(v.Body()); here {
				continue
			}
			if i := slices.IndexFunc(v, l.fetchable); i >= 0 {
				wanted = append(wanted, v[i].Revision)
			}
		}
		return nil
	})
	if len(wanted) > 0 {
		return wanted
	}
	_ = l.eachOf(l.ledger.Conflicts(), func(rec *ledger.Record) error {
		if tried := l.merger.attempts(rec); rec.InConflict() && !tried.primed {
			tried.primed = true
			for _, rev := range l.merger.missing(rec) {
				if _, here := rec.Body(rev.Body); !here && l.fetchable(rev) {
					wanted, tried.primed = append(wanted, rev.Revision), false
				}
			}
		}
		return nil
	})
	return wanted
}

// fetchable reports whether it is worth asking the store for a revision's text now.
func (c *core) fetchable(rev history.Revision) bool {
	a, absent := c.ledger.Absence(rev.ID)
	return (!absent || c.parts.Now().Sub(a.Asked).Abs() >= retryFetch) && !rev.Draft() && !c.ledger.Record(rev.Path).Forgot(rev)
}

// expected reports whether the store has a revision's text, for all that is known.
func (c *core) expected(rev history.Revision) bool {
	_, absent := c.ledger.Absence(rev.ID)
	return !absent && c.fetchable(rev)
}

// Supply gives the text of a revision, which the caller has checked against its hash. Notes that are new
// here are checked out as soon as they make a batch, while the rest are still on their way.
func (l Link) Supply(rev note.Revision, body []byte) error {
	l.supplying.Lock()
	defer l.supplying.Unlock()
	var batch []*ledger.Record
	err := l.locked(func() error {
		rec := l.ledger.Record(rev.Path)
		if known, _ := rec.Revision(rev.ID); rec.Forgot(known) {
			return nil
		}
		batch = l.arrivals.add(rec, rev.ID)
		return l.ledger.Update(rec, func(e ledger.Editor) {
			e.PutBody(rev.Body, body)
			e.SetAbsence(rev.ID, "")
			l.checkout.Unblock(rec)
		})
	})
	if err != nil {
		return err
	}
	return l.checkOut(batch)
}

// Unavailable says that the store lacks the text of a revision, or has it damaged.
func (l Link) Unavailable(rev note.Revision, cause error) error {
	return l.locked(func() error {
		rec := l.ledger.Record(rev.Path)
		return l.ledger.Update(rec, func(e ledger.Editor) {
			e.SetAbsence(rev.ID, cause.Error())
			l.checkout.Unblock(rec)
			if rec.Heads().Has(rev.ID) {
				l.checkout.Lacks(rec, rev.ID)
			}
		})
	})
}

// TryAgain makes Wanted ask for unavailable text without waiting.
func (l Link) TryAgain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ledger.AskAgain()
}
