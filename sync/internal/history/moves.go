package history

import (
	"math"
	"slices"

	"ohmem/sync/internal/note"
)

// A move is two revisions: a tombstone under the old name whose Move is the new one, and the text under
// the new name whose Move is the old one.

// MovedTo follows a tombstone to the note that now carries its text on, through later moves.
func (n *Note) MovedTo(tombstone Revision) *Note {
	var seen Version
	for rev := tombstone; rev.MovedAway() && !seen.Has(rev.ID); {
		to := n.store.Other(rev.Move)
		seen = append(seen, rev)
		// An unpublished move went on as this machine has it, whatever else has passed through that name.
		next, moved := nextMove(to, rev)
		switch heads := to.Heads(); {
		case len(heads) == 0, moved && next.HasBody():
			return nil
		case moved:
			rev = next
		case !heads[0].Deleted():
			return to
		case rev.Draft() && heads[len(heads)-1].Draft() && heads[len(heads)-1].Deleted():
			rev = heads[len(heads)-1]
		default:
			rev = heads[0]
		}
	}
	return nil
}

// nextMove returns the draft that took a text on from a name, or moved another over it, after an
// unpublished move had brought it there.
func nextMove(at *Note, left Revision) (Revision, bool) {
	if !left.Draft() {
		return Revision{}, false
	}
	moves := slices.DeleteFunc(at.Log(), func(rev Revision) bool { return rev.Move == "" || !rev.Local || rev.Kind == note.Merge })
	if i := otherHalf(moves, left); i > 0 && moves[i-1].Draft() {
		return moves[i-1], true
	}
	return Revision{}, false
}

// otherHalf returns the place in a log of the other half of a move, or -1. A name may be used for many
// moves, so it is the nearest in order.
func otherHalf(log []Revision, half Revision) int {
	place, nearest := -1, uint64(math.MaxUint64)
	for i, rev := range log {
		distance := max(rev.Order, half.Order) - min(rev.Order, half.Order)
		if note.NameOf(rev.Move) != note.NameOf(half.Path) {
			distance = math.MaxUint64 - 1
		}
		if rev.Move != "" && rev.HasBody() != half.HasBody() && distance < nearest {
			place, nearest = i, distance
		}
	}
	return place
}

// earlier returns the log of the note that a text was moved from, newest first, from that move back to
// when the note got that name.
func (n *Note) earlier(moved Revision) []Revision {
	from := n.store.Other(moved.Move)
	log := from.Log()
	log = log[max(0, otherHalf(log, moved)):]
	i := slices.IndexFunc(log, func(rev Revision) bool {
		parents := from.parents(rev)
		reused := !slices.ContainsFunc(parents, Revision.HasBody) && slices.ContainsFunc(parents, Revision.MovedAway)
		return rev.HasBody() && (rev.Move != "" || reused) && from.Descends(log[0], rev.ID)
	})
	if i < 0 {
		return log
	}
	before := from.ancestors(log[i])
	return slices.DeleteFunc(log, func(rev Revision) bool { return before[rev.ID] })
}

// origin follows a move back past the names under which no other machine has had the note.
func (n *Note) origin(moved Revision) string {
	log := n.earlier(moved)
	if len(log) > 0 && log[0].MovedAway() { // a version that stayed behind, or was given up, says nothing of the one that left
		from := n.store.Other(moved.Move)
		past, kept := from.ancestors(log[0]), from.keptBy(log[0])
		log = slices.DeleteFunc(log, func(rev Revision) bool { return !past[rev.ID] || rev.Draft() && !kept.Has(rev.ID) })
	}
	for _, rev := range log {
		switch {
		case rev.Order >= moved.Order:
		case !rev.Draft(), rev.Deleted():
			return moved.Move
		case rev.Move != "":
			return n.origin(rev)
		}
	}
	return moved.Move
}

// Names returns the note with its earlier names, and with the later ones if it has moved.
func (n *Note) Names() []*Note {
	names := n.onward()
	for _, rev := range n.Pedigree() {
		if earlier := n.store.Other(rev.Path); !slices.Contains(names, earlier) {
			names = append(names, earlier)
		}
	}
	return names
}

// onward returns the note and then the names that it has moved to, in order.
func (n *Note) onward() (names []*Note) {
	for len(n.Heads()) > 0 && !slices.Contains(names, n) || names == nil {
		names = append(names, n)
		if own := n.Own(); own.MovedAway() {
			n = n.store.Other(own.Move)
		}
	}
	return names
}

// LastName returns the name that the note's moves have led to, be it deleted there or not.
func (n *Note) LastName() *Note {
	names := n.onward()
	return names[len(names)-1]
}

// MovedHere reports whether a note that other machines have was moved to this name, unknown to them.
func (n *Note) MovedHere() bool {
	return slices.ContainsFunc(n.Names(), func(from *Note) bool { return from != n && from.Pending() && from.LastName() == n })
}

// Pedigree returns the log of the note, and of each earlier name up to its move, newest first.
func (n *Note) Pedigree() []Revision {
	all := n.Log()
	for i := 0; i < len(all); i++ {
		if all[i].HasBody() && all[i].Move != "" {
			all = append(all, slices.DeleteFunc(n.earlier(all[i]), func(rev Revision) bool { return Version(all).Has(rev.ID) })...)
		}
	}
	slices.SortFunc(all, NewestFirst)
	return all
}

// SetOrigin records where a draft's text was moved from, when that is only found out later.
func (e Editor) SetOrigin(id note.ID, from string) {
	if rev, ok := e.Revision(id); ok && rev.Draft() {
		rev.Move = from
		e.put(rev)
		e.retrace() // another note's text is a change, even if it equals what the name last had
		e.w.Changed()
	}
}
