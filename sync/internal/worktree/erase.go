package worktree

import (
	"errors"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// Freed is what has been, or would be, removed from this machine.
type Freed struct{ Cache, Backups ledger.Space }

// Erased returns what purges have removed from this machine since the last call.
func (c *Checkout) Erased() (erased Freed) {
	erased, c.erased = c.erased, Freed{}
	return erased
}

// eraseForgotten removes forgotten text from the cache and the backups, once no file shows it.
func (c *Checkout) eraseForgotten(rec *ledger.Record) error {
	if !rec.State().Purge.Pending || len(rec.Intents()) > 0 || !rec.Shown() {
		return nil
	}
	bodies, revisions := map[note.Hash]bool{}, map[note.ID]bool{}
	log := rec.Log()
	for _, rev := range log {
		if !rec.Forgot(rev) {
			bodies[rev.Body], revisions[rev.ID] = true, true
		}
	}
	if err := c.ledger.DropBodies(rec, func(hash note.Hash) bool { return bodies[hash] }, false, &c.erased.Cache); err != nil {
		return err
	}
	copies, err := c.parts.Backups.Of(rec.Name())
	for _, kept := range copies {
		if !revisions[kept.Revision] {
			c.erased.Backups.Add(kept.Size)
			err = errors.Join(err, c.parts.Backups.Remove(kept))
		}
	}
	if last := slices.IndexFunc(log, func(rev history.Revision) bool { return rev.Kind == note.Purge }); last >= 0 && c.purged != nil {
		err = errors.Join(err, c.purged(log[last].Revision))
	}
	if err != nil {
		return err
	}
	return c.ledger.Update(rec, func(e ledger.Editor) {
		e.EraseDropped()
		e.Erased()
	})
}
