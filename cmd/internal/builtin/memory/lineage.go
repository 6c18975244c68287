package memory

import (
	"slices"

	"ohmem/cmd/internal/builtin/told"
	"ohmem/sync"
)

// A lineage is the way by which a note came to be as it is, under whatever names.
type lineage struct {
	origin sync.Revision   // the revision that a session knew; zero if the note is new to it
	steps  []sync.Revision // those since, oldest first, with one for each move
}

func (l lineage) last() sync.Revision { return l.steps[len(l.steps)-1] }

// A pedigree is the log of a note and its earlier names, beside what a session knew of them.
type pedigree struct {
	log     []sync.Revision // newest first
	byID    map[sync.RevisionID]sync.Revision
	known   told.Notes
	leadsTo map[sync.RevisionID]bool // what followsKnown has found so far
}

func newPedigree(log []sync.Revision, known told.Notes) pedigree {
	p := pedigree{log, map[sync.RevisionID]sync.Revision{}, known, map[sync.RevisionID]bool{}}
	for _, r := range log {
		p.byID[r.ID] = r
	}
	return p
}

// present returns the revision that a path holds, or with no id the deletion that left it empty.
func (p pedigree) present(path string, id sync.RevisionID) (sync.Revision, bool) {
	for _, r := range p.log {
		if r.ID == id || id == "" && r.Deleted && r.Head && r.Path == path {
			return r, true
		}
	}
	return sync.Revision{}, false
}

// lineage goes back from a revision to one that the session knew, or else to where the note began.
func (p pedigree) lineage(r sync.Revision) (l lineage) {
	for r.ID != "" && !p.isKnown(r) && len(l.steps) < len(p.log) {
		l.steps = append(l.steps, r)
		r = p.previous(r)
	}
	if p.isKnown(r) {
		l.origin = r
	}
	slices.Reverse(l.steps)
	return l
}

// previous prefers the side of a merge that the session knew. It goes past a deletion only to get there.
func (p pedigree) previous(r sync.Revision) sync.Revision {
	earlier := p.earlier(r)
	if i := slices.IndexFunc(earlier, p.followsKnown); i >= 0 {
		return earlier[i]
	}
	if len(earlier) == 0 || earlier[0].Deleted {
		return sync.Revision{}
	}
	return earlier[0]
}

func (p pedigree) isKnown(r sync.Revision) bool { return p.known[r.Path] == r.ID }

func (p pedigree) followsKnown(r sync.Revision) bool {
	follows, found := p.leadsTo[r.ID]
	if !found {
		p.leadsTo[r.ID] = false // moves are matched by the clock, which could make a circle
		follows = p.isKnown(r) || slices.ContainsFunc(p.earlier(r), p.followsKnown)
		p.leadsTo[r.ID] = follows
	}
	return follows
}

// earlier returns what a revision was made from. A move over another note counts as a change to that one.
func (p pedigree) earlier(r sync.Revision) []sync.Revision {
	parents := p.parents(r)
	if r.MovedFrom == "" || slices.ContainsFunc(parents, func(parent sync.Revision) bool { return !parent.Deleted }) {
		return parents
	}
	return p.parents(p.departure(r))
}

// departure returns the other half of a move. A name may have been left many times, so it is the nearest in time.
func (p pedigree) departure(arrival sync.Revision) (nearest sync.Revision) {
	for _, r := range p.log {
		if r.Path == arrival.MovedFrom && r.MovedTo != "" && r.Time.Sub(arrival.Time).Abs() < nearest.Time.Sub(arrival.Time).Abs() {
			nearest = r
		}
	}
	return nearest
}

// parents leaves out one by which another note went on to a new name.
func (p pedigree) parents(r sync.Revision) (parents []sync.Revision) {
	for _, id := range r.Parents {
		if parent, ok := p.byID[id]; ok && parent.MovedTo == "" {
			parents = append(parents, parent)
		}
	}
	return parents
}
