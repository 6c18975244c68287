package replica

import (
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/worktree"
)

// Collect removes from the cache the text that Ages calls expired, except that of a held wipe.
func (r *Replica) Collect(before time.Time, dryRun bool) (freed ledger.Space, err error) {
	err = r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		keep := map[note.Hash]bool{rec.File().Body: true}
		for _, rev := range rec.Ages(before) {
			keep[rev.Body] = keep[rev.Body] || !rev.Expired
		}
		if rec.Loss().Held { // it is held so that it can be undone
			for _, rev := range rec.BeforeLoss(rec.Loss()) {
				keep[rev.Body] = true
			}
		}
		if len(rec.Tips()) > 0 {
			keep[rec.State().Allowed] = true
		}
		return r.ledger.DropBodies(rec, func(hash note.Hash) bool { return keep[hash] }, dryRun, &freed)
	})
	if err == nil {
		err = r.locked(r.ledger.Scrub)
	}
	return freed, err
}

func (r *Replica) Erased() worktree.Freed { return get(r.core, r.checkout.Erased) }

// VerifyCache checks every body in the cache against its hash, and returns how many there are and the
// revisions of those that are damaged. A damaged one is taken from its file if that still has it.
func (r *Replica) VerifyCache() (count int, damaged []note.Revision, err error) {
	err = r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		hashes := rec.Bodies()
		count += len(hashes)
		if file := rec.File(); !file.Notice && !slices.Contains(hashes, file.Body) {
			hashes = append(hashes, file.Body)
		}
		bad := unreadable(rec, hashes)
		for _, hash := range bad {
			rev, _ := rec.Find(func(rev history.Revision) bool { return rev.Body == hash })
			damaged = append(damaged, rev.Revision)
		}
		return r.repair(rec, bad)
	})
	if err == nil {
		err = r.locked(r.ledger.Flush)
	}
	return count, damaged, err
}

func unreadable(rec *ledger.Record, hashes []note.Hash) []note.Hash {
	return slices.DeleteFunc(hashes, func(hash note.Hash) bool {
		_, sound := rec.Body(hash)
		return sound
	})
}

// repair takes a damaged text from the note's file if that has it, and drops those that are still unreadable.
func (r *Replica) repair(rec *ledger.Record, bad []note.Hash) error {
	for _, hash := range bad {
		if body, ok := r.tree.Text(rec.Path(), hash); ok {
			if err := r.ledger.Update(rec, func(e ledger.Editor) { e.PutBody(hash, body) }); err != nil {
				return err
			}
		}
	}
	lost := unreadable(rec, bad)
	if len(lost) == 0 {
		return nil
	}
	return r.ledger.DropBodies(rec, func(hash note.Hash) bool { return !slices.Contains(lost, hash) }, false, new(ledger.Space))
}
