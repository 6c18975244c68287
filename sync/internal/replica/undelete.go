package replica

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
)

// mostNamed is how many notes an error names.
const mostNamed = 20

// RestoreDeleted brings back a held wipe and the latest burst of deletions, and returns the revisions that it
// made. If some text is not here it fails with Missing, unless the caller has fetched all that the store has.
func (r *Replica) RestoreDeleted(program string, fetched bool) ([]history.Fact, error) {
	r.undeleting.Lock()
	defer r.undeleting.Unlock()
	burst, err := r.latestBurst()
	if err != nil {
		return nil, err
	}
	var all []restoration
	err = inBatches(r.core, burst, func(rec *ledger.Record) error {
		// A note that was deleted and forgotten is not missed, unless it is waiting to be brought back.
		if s := undeletion(rec); rec.File().Stat.Size == 0 && (!s.idle() || heldLoss(rec)) {
			all = append(all, s)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.bringBack(all, program, fetched)
}

// Undelete is RestoreDeleted for the deletions that were shown, if their notes are still at them. It
// returns what each note that came back is now at.
func (r *Replica) Undelete(shown []Ref, program string, fetched bool) (facts []history.Fact, err error) {
	r.undeleting.Lock()
	defer r.undeleting.Unlock()
	all, err := r.undeletionsOf(shown)
	if err != nil {
		return nil, err
	}
	_, failure := r.bringBack(all, program, fetched)
	err = inBatches(r.core, all, func(s restoration) error {
		if s.rec.File().Rev != s.from {
			facts = append(facts, s.rec.Fact(s.rec.Own()))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return facts, failure
}

func (r *Replica) undeletionsOf(shown []Ref) (all []restoration, err error) {
	current, err := r.stillAt(shown)
	if err != nil {
		return nil, err
	}
	err = inBatches(r.core, current, func(s Ref) error {
		if rec := r.ledger.Record(s.Path); s.holds(rec) && (deleted(rec) || heldLoss(rec)) {
			all = append(all, undeletion(rec))
		}
		return nil
	})
	return all, err
}

// bringBack carries out the undeletions that have any text left, and then fails if some have none.
func (r *Replica) bringBack(all []restoration, program string, fetched bool) ([]history.Fact, error) {
	var ready []restoration
	var missing history.Missing
	var erased []string
	err := inBatches(r.core, all, func(s restoration) error {
		here, absent, _ := r.sortTexts(s)
		hadText := len(s.to) > 0 || s.rec.State().Purge.Order > 0
		s.to, missing = here, append(missing, absent...)
		if !s.idle() {
			ready = append(ready, s)
		} else if hadText {
			erased = append(erased, s.rec.Path())
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case missing != nil && !fetched:
		return nil, missing
	}
	facts, err := r.rewindAll(ready, program)
	if err == nil && erased != nil {
		err = noTextLeft(erased)
	}
	return facts, err
}

func noTextLeft(paths []string) error {
	slices.Sort(paths)
	names := strings.Join(paths[:min(len(paths), mostNamed)], ", ")
	if len(paths) > mostNamed {
		names += fmt.Sprintf(" and %d more", len(paths)-mostNamed)
	}
	return hint.With(history.Refuse(fs.ErrNotExist, "could not bring back %s: the text is no longer on this machine or in the store", names),
		"`ohmem gc` and `ohmem forget` remove old text; if neither was run, run `ohmem doctor --deep` on a machine that has the text to upload it again")
}
