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
		return r.ledger.DropBodies(rec, keep, dryRun, &freed)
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
		var bad []note.Hash
		rec.EachBody(func(hash note.Hash, body []byte) {
			if note.Sum(body) != hash {
				bad = append(bad, hash)
			}
			count++
		})
		file := rec.File()
		if _, ok := rec.Body(file.Body); !ok && !file.Notice && !slices.Contains(bad, file.Body) {
			bad = append(bad, file.Body)
		}
		for _, hash := range bad {
			rev, _ := rec.Find(func(rev history.Revision) bool { return rev.Body == hash })
			damaged = append(damaged, rev.Revision)
			err := r.ledger.Update(rec, func(e ledger.Editor) {
				if body, ok := r.tree.Text(rec.Path(), hash); ok {
					e.PutBody(hash, body)
				} else {
					e.DropBody(hash)
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = r.locked(r.ledger.Flush)
	}
	return count, damaged, err
}
