package history

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// A Reader gives the text of any revision, or says why it cannot.
type Reader func(Revision) ([]byte, error)

// A Change is a revision and what it was made from.
type Change struct {
	Before, After Revision // Before has no body if the note is new, and another path if it was moved
	Joins         bool     // it was made from several different versions, of which Before is one
}

// Change returns what a revision did. A move over another note counts as a change to that one.
func (n *Note) Change(rev Revision) Change {
	if left, moved := n.OtherHalf(rev); moved && rev.HasBody() && !slices.ContainsFunc(n.parents(rev), Revision.HasBody) {
		c := n.store.Other(left.Path).ChangeHere(left)
		c.After = rev
		return c
	}
	return n.ChangeHere(rev)
}

// ChangeHere returns what a revision did to this name, to which a move is a deletion or a new text.
func (n *Note) ChangeHere(rev Revision) Change {
	c, parents := Change{After: rev}, n.parents(rev)
	if len(parents) > 0 {
		c.Before, c.Joins = parents[0], parents.differ()
	}
	return c
}

// OtherHalf returns the other revision of a move, if it is known.
func (n *Note) OtherHalf(half Revision) (Revision, bool) {
	if half.Move == "" {
		return Revision{}, false
	}
	log := n.store.Other(half.Move).Log()
	if i := otherHalf(log, half); i >= 0 {
		return log[i], true
	}
	return Revision{}, false
}

// Sources returns the texts from which a revision may have taken its lines, nearest first.
func (n *Note) Sources(rev Revision) (texts Version) {
	if left, moved := n.OtherHalf(rev); moved && rev.HasBody() {
		texts = n.store.Other(left.Path).Sources(left)
	}
	n.walk(rev.Parents, func(parent Revision) bool {
		if parent.HasBody() {
			texts = append(texts, parent)
		}
		return rev.Resumes(parent)
	})
	return texts
}

// slowestSave is how long a program may take between removing a file and writing it again.
const slowestSave = time.Minute

// Resumes reports whether a revision goes on with the text that a tombstone deleted. It does if it restores that,
// or if its writer has just removed the file, as some programs do in order to save.
func (r Revision) Resumes(tombstone Revision) bool {
	saves := tombstone.Kind == note.Save && r.Machine == tombstone.Machine && r.Session == tombstone.Session && r.Time.Sub(tombstone.Time) < slowestSave
	return tombstone.Deleted() && !tombstone.MovedAway() && r.Move == "" && (r.Kind == note.Restore || saves)
}

// Since returns the revisions by which the note went from one to a later one of this name, oldest first, with
// one for each move. If no such way is known, it returns only the later one.
func (n *Note) Since(earlier, later Revision) (way Version) {
	child := map[note.ID]Revision{later.ID: {}}
	for queue := (Version{later}); len(queue) > 0 && queue[0].ID != earlier.ID; queue = queue[1:] {
		for _, parent := range n.store.Other(queue[0].Path).madeFrom(queue[0]) {
			if _, met := child[parent.ID]; !met && parent.Order >= earlier.Order {
				child[parent.ID], queue = queue[0], append(queue, parent)
			}
		}
	}
	if _, found := child[earlier.ID]; !found {
		return Version{later}
	}
	for rev := child[earlier.ID]; !rev.ID.IsZero(); rev = child[rev.ID] {
		way = append(way, rev)
	}
	return way
}

func (n *Note) madeFrom(rev Revision) Version {
	if left, moved := n.OtherHalf(rev); moved && rev.HasBody() {
		return append(n.store.Other(left.Path).parents(left), n.parents(rev)...)
	}
	return n.parents(rev)
}

// Follow returns the name that the note which had a revision has now. It goes through each move that follows allows.
func (n *Note) Follow(rev Revision, follows func(left Revision) bool) *Note {
	for seen := (Version{}); ; {
		left, moved := n.departureAfter(rev)
		arrived, known := n.OtherHalf(left)
		if !moved || !known || seen.Has(left.ID) || !follows(left) {
			return n
		}
		n, rev, seen = n.store.Other(left.Move), arrived, append(seen, left)
	}
}

// departureAfter returns the move by which the note that had a revision left this name.
func (n *Note) departureAfter(rev Revision) (Revision, bool) {
	if rev.MovedAway() {
		return rev, true
	}
	for _, left := range slices.Backward(n.Log()) {
		if left.MovedAway() && n.continues(left, rev.ID) {
			return left, true
		}
	}
	return Revision{}, false
}

// continues reports whether a revision is a later state of the same note as another, and not of one that
// has taken its name.
func (n *Note) continues(later Revision, earlier note.ID) (found bool) {
	n.walk(later.Parents, func(rev Revision) bool {
		found = found || rev.ID == earlier
		begins := rev.HasBody() && (rev.Move != "" || rev.Kind != note.Restore && !slices.ContainsFunc(n.parents(rev), Revision.HasBody))
		return !found && !begins && !rev.MovedAway()
	})
	return found
}
