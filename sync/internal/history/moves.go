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
	var seen []*Note
	for rev := tombstone; rev.MovedAway(); {
		to := n.store.Other(rev.Move)
		heads := to.Heads()
		if len(heads) == 0 || slices.Contains(seen, to) {
			return nil
		}
		if !heads[0].Deleted() {
			return to
		}
		seen = append(seen, to)
		// An unpublished move went on as this machine has it, whatever left that name before.
		if own := heads[len(heads)-1]; rev.Draft() && own.Draft() && own.Deleted() {
			rev = own
		} else {
			rev = heads[0]
		}
	}
	return nil
}

// earlier returns the log of the note that a text was moved from, newest first and up to that move. The
// name may have been used again, and moved again, so the move is the nearest tombstone that leads here.
func (n *Note) earlier(moved Revision) []Revision {
	log := n.store.Other(moved.Move).Log()
	start, nearest := 0, uint64(math.MaxUint64)
	for i, rev := range log {
		distance := max(rev.Order, moved.Order) - min(rev.Order, moved.Order)
		if note.NameOf(rev.Move) != note.NameOf(moved.Path) {
			distance = math.MaxUint64 - 1
		}
		if rev.MovedAway() && distance < nearest {
			start, nearest = i, distance
		}
	}
	return log[start:]
}

// origin follows a move back past the names under which no other machine has had the note.
func (n *Note) origin(moved Revision) string {
	for i, rev := range n.earlier(moved) {
		switch {
		case rev.Order >= moved.Order, i == 0 && rev.MovedAway():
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
		e.w.Changed()
	}
}
