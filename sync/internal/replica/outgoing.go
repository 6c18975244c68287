package replica

import (
	"maps"
	"slices"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
)

// An Outgoing is an entry to publish, and the revision that it spells.
type Outgoing struct {
	note.Revision
	Entry manifest.Entry
}

// Pending reports whether there is anything to publish.
func (r *Replica) Pending() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, rec := range r.pending {
		if slices.ContainsFunc(rec.tips, func(t tip) bool { return r.publishable(rec, t) }) {
			return true
		}
	}
	return false
}

// Outgoing returns an entry for each unpublished head that is not held, and cannot yet turn out to be
// half of a move or the start of a wipe. The drafts behind a head are only named: their text stays here,
// so signing in never uploads what was deleted earlier.
func (r *Replica) Outgoing() (out []Outgoing, err error) {
	err = r.locked(func() error {
		for _, rec := range r.conflicts.sorted() {
			if err := r.mergeUnasked(rec); err != nil {
				return err
			}
		}
		space := note.MaxNotes - int(r.total.published)
		waiting := r.possibleDestinations()
		if r.lossesWait() > 0 {
			maps.Copy(waiting, r.losses)
		}
		for _, rec := range r.pending.sorted() {
			if len(waiting) > 0 && (waiting[rec.name] != nil || waiting[r.lastName(rec).name] != nil) {
				continue
			}
			for _, t := range rec.tips {
				if !r.publishable(rec, t) || len(rec.published) == 0 && space == 0 {
					continue
				}
				space -= int(one(len(rec.published) == 0))
				o, err := r.outgoing(rec, t.Revision)
				if err != nil {
					return err
				}
				out = append(out, o)
			}
		}
		// Nothing is published that a crash could make this machine forget having made.
		return r.flush()
	})
	return out, err
}

func (r *Replica) publishable(rec *record, t tip) bool {
	if reason, _ := r.holdOn(rec, t); reason != "" {
		return false
	}
	if !t.Deleted() || t.Move == "" {
		return true
	}
	// The two halves of a move go together, or the note would vanish elsewhere while it is held here.
	to := r.movedTo(t.Revision)
	if to == nil { // it has been deleted since, perhaps in a wipe
		to = r.lastName(rec)
	}
	return !slices.ContainsFunc(to.tips, func(t tip) bool { reason, _ := r.holdOn(to, t); return reason != "" })
}

func (r *Replica) outgoing(rec *record, draft Revision) (Outgoing, error) {
	bases, skipped := r.lineage(rec, draft)
	rev := draft.Revision
	// Rule: An entry names its published ancestors and the drafts that it skips.
	rev.Parents, rev.Supersedes = version(bases).ids(), version(skipped[:min(len(skipped), note.MaxLinks)]).ids()
	if to := r.movedTo(draft); to != nil {
		rev.Move = to.path()
	} else if draft.Deleted() && r.pending[note.NameOf(draft.Move)] == nil {
		rev.Move = "" // to other machines, which never see it under the new name, it is a deletion
	}
	for _, moved := range slices.Concat([]Revision{draft}, skipped) {
		if rev.HasBody() && moved.HasBody() && moved.Move != "" {
			if rev.Move = r.origin(moved); note.NameOf(rev.Move) == rec.name {
				rev.Move = "" // there and back
			}
			break
		}
	}
	entry, err := manifest.NewEntry(rev)
	return Outgoing{rev, entry}, err
}
