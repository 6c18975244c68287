package history

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// Forgot reports whether a purge has erased a revision's text, or is about to.
func (n *Note) Forgot(rev Revision) bool {
	return rev.HasBody() && rev.Order < n.state.Purge.Order && !slices.Contains(n.state.Purge.Kept, rev.ID) &&
		!n.Heads().Has(rev.ID)
}

func (n *Note) headsHereOrInLog() []note.ID {
	return union(n.Heads().IDs(), Version(n.state.Published).IDs())
}

// PurgeHere obeys a purge that will not be published.
func (e Editor) PurgeHere(purge note.Revision) {
	e.put(Revision{Revision: purge, Order: e.w.NextOrder(), Local: true})
	e.obeyPurge(nil)
	e.w.Changed()
}

// obeyPurge forgets every revision that is not a head. The uploads that the purge names are being deleted,
// so a draft among them gets a successor, and a merge that is yet to be made here finds its id taken.
func (e Editor) obeyPurge(orphans []note.ID) {
	for _, id := range orphans {
		if _, known := e.Revision(id); !known {
			e.put(Revision{Revision: note.Revision{ID: id}})
		}
	}
	for _, t := range slices.Clone(e.state.Tips) {
		if slices.Contains(orphans, t.ID) {
			e.reissue(t.Revision)
		}
	}
	e.state.Purge = Purge{e.w.NextOrder(), e.headsHereOrInLog(), true}
}

// Erased records that the forgotten text has gone from this machine.
func (e Editor) Erased() {
	e.state.Purge.Pending = false
	e.w.Changed()
}

// An Aged revision is one with text, and whether that has outlived its use.
type Aged struct {
	Revision
	Head    bool // here or in the log
	Expired bool
}

// Ages returns the revisions that have text, marking those that were forgotten, or superseded before a
// time. It keeps the whole past of a note in conflict, here or in the log, since any of it may be the base
// that a merge needs; and what a draft or a file started from, for the conflict that it may yet meet.
func (n *Note) Ages(before time.Time) (aged []Aged) {
	heads := n.headsHereOrInLog()
	inUse := union([]note.ID{n.state.File.Rev, n.state.File.Stale}, heads)
	for _, t := range n.state.Tips {
		inUse = union(append(inUse, t.ID), t.Bases)
	}
	disputed := n.InConflict() || Version(n.state.Published).differ() || len(n.state.Siblings) > 0
	log, superseded := n.Log(), map[note.ID]time.Time{}
	for _, child := range log {
		for _, id := range slices.Concat(child.Parents, child.Supersedes) {
			if child.Time.After(superseded[id]) {
				superseded[id] = child.Time
			}
		}
	}
	for _, rev := range log {
		if rev.HasBody() {
			old := !disputed && rev.Time.Before(before) && superseded[rev.ID].Before(before)
			aged = append(aged, Aged{rev, slices.Contains(heads, rev.ID), !slices.Contains(inUse, rev.ID) && (old || n.Forgot(rev))})
		}
	}
	return aged
}
