package replica

import (
	"cmp"
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A Deletion is a note that can be brought back, or whose loss is held.
type Deletion struct {
	history.Fact      // what the note is at
	Held         bool // it waits to be confirmed
	Elsewhere    bool // the log still has its text as a head
	Latest       bool // RestoreDeleted would bring it back
}

// holds reports whether a note's file is at the very revision that is named, by its whole id.
func (ref Ref) holds(rec *ledger.Record) bool {
	return !rec.File().Rev.IsZero() && rec.File().Rev.String() == ref.ID
}

// Deletions lists them newest first. A broken cache ends the list, and Summary reports that.
func (r *Replica) Deletions() (all []Deletion) {
	burst, _ := r.latestBurst()
	latest := map[note.Name]bool{}
	for _, rec := range burst {
		latest[rec.Name()] = true
	}
	_ = r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		held := heldLoss(rec)
		if !held && !deleted(rec) {
			return nil
		}
		if returns := !undeletion(rec).idle(); returns || held {
			all = append(all, Deletion{rec.Fact(rec.Own()), held, keptElsewhere(rec), returns && latest[rec.Name()]})
		}
		return nil
	})
	slices.SortFunc(all, func(a, b Deletion) int {
		return cmp.Or(b.Time.Compare(a.Time), history.NewestFirst(a.Revision, b.Revision))
	})
	return all
}

// deleted reports whether a note's file has gone, and not by a move or as one side of a conflict.
func deleted(rec *ledger.Record) bool {
	file := rec.File()
	return !file.Exists() && !file.Rev.IsZero() && rec.Own().Move == "" && !slices.ContainsFunc(rec.Heads(), history.Revision.HasBody)
}

// heldLoss is false for a loss that a push was already sending when the wipe was recognised.
func heldLoss(rec *ledger.Record) bool {
	return rec.Loss().Held && len(rec.Tips()) > 0 && !rec.File().Rev.IsZero()
}

// keptElsewhere reports whether other machines have a lost note, be it under the name that it was just moved from.
func keptElsewhere(rec *ledger.Record) bool {
	own := rec.Own()
	hasText := func(n *history.Note) bool {
		return slices.ContainsFunc(n.State().Published, func(h history.Revision) bool { return h.HasBody() && h.Body != own.Body })
	}
	if !own.Draft() || hasText(&rec.Note) {
		return hasText(&rec.Note)
	}
	origin := history.Origin(&rec.Note)
	return origin != nil && origin.Pending() && hasText(origin)
}

// latestBurst returns a held wipe and the latest burst of deletions, including those of a slow wipe that
// were published before it was recognised. A burst goes back from the newest loss, and from each held
// one, until an hour passes without any.
func (r *Replica) latestBurst() (burst []*ledger.Record, err error) {
	type loss struct {
		hold.Loss
		rec *ledger.Record
	}
	var losses []loss
	err = r.eachOf(r.ledger.Records(), func(rec *ledger.Record) error {
		if !rec.Loss().At.IsZero() {
			losses = append(losses, loss{rec.Loss(), rec})
		} else if !rec.File().Exists() && !rec.File().Rev.IsZero() && rec.Own().Move == "" && r.ledger.Wipe().Len() == 0 {
			losses = append(losses, loss{hold.Loss{At: rec.Own().Time}, rec})
		}
		return nil
	})
	slices.SortStableFunc(losses, func(a, b loss) int { return b.At.Compare(a.At) })
	var edge time.Time
	for _, l := range losses {
		if len(burst) == 0 || l.Held || edge.Sub(l.At) <= hold.Window {
			burst, edge = append(burst, l.rec), l.At
		}
	}
	return burst, err
}

// stillAt captures the notes that were shown, and returns by path, once each, those that have not changed.
// One that cannot be captured, as in the middle of a save, counts as changed.
func (r *Replica) stillAt(shown []Ref) (current []Ref, err error) {
	taken := map[note.Name]bool{}
	err = inBatches(r.core, shown, func(s Ref) error {
		rec := r.ledger.Record(s.Path)
		if s.holds(rec) && !taken[rec.Name()] && r.tree.Capture(rec.Path())[0] == nil && s.holds(rec) {
			current, taken[rec.Name()] = append(current, s), true
		}
		return nil
	})
	slices.SortFunc(current, func(a, b Ref) int { return cmp.Compare(a.Path, b.Path) })
	return current, err
}
