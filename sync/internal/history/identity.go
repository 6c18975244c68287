package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// One name can hold several notes in turn, and their revisions are one history. A merge must not put the
// lines of one into another, so this file tells them apart.

// replaced reports whether a side may be no edit of the common ancestors, but another note that has taken
// the name. It certainly is if a published note was moved to the name since, or the name was used again
// while its note lives on under another. The log cannot rule it out after a deletion, after a move to or
// from a passing name, as some programs save, or after a choice under a name that has seen either, so
// those are merged only when asked.
func (n *Note) replaced(side []note.ID, common Version, asked bool) (replaced bool) {
	since := func(rev Revision) bool {
		return !common.Has(rev.ID) && slices.ContainsFunc(common, func(base Revision) bool {
			return base.HasBody() && (rev.Order > base.Order || !n.Descends(base, rev.ID))
		})
	}
	n.walk(side, func(rev Revision) bool {
		// A choice of the common text changes nothing, but a merge would be published in place of its draft.
		if !since(rev) || rev.HasBody() && rev.chooses() && common.hasBody(rev.Body) && (asked || !rev.Draft()) {
			return false
		}
		arrived := rev.HasBody() && rev.Move != ""
		certain, possible := arrived && n.store.Other(rev.Move).Published(), arrived || rev.chooses() && n.everVacated()
		for _, parent := range n.parents(rev) {
			// A merge or a resolution that ends in a tombstone only repeats one.
			if parent.Deleted() && since(parent) && (rev.HasBody() || rev.Kind == note.Save) {
				certain = certain || n.MovedTo(parent) != nil
				possible = possible || parent.MovedAway() || !parent.Draft() && rev.Kind != note.Restore
			}
		}
		replaced = replaced || certain || possible && !asked
		return true
	})
	return replaced
}

// chooses reports whether a text was kept in place of other versions. Published together with later
// edits, a resolution is a save with several parents.
func (r Revision) chooses() bool {
	return (r.HasBody() || r.MovedAway()) && (r.Kind == note.Resolution || r.Kind != note.Merge && len(r.Parents) > 1)
}

func (n *Note) everVacated() bool {
	return slices.ContainsFunc(n.Log(), func(rev Revision) bool { return rev.Move != "" || rev.Deleted() })
}

// cameFrom reports whether the last text under this name was moved here from another, by however many
// moves. A tombstone does not prove it: the name that it gives may have been used again.
func (n *Note) cameFrom(from *Note) bool {
	var seen Version
	for tips := n.Heads(); n != from; {
		moved, ok := n.arrival(tips)
		if !ok || seen.Has(moved.ID) {
			return false
		}
		log := n.earlier(moved)
		n, tips, seen = n.store.Other(moved.Move), log[:min(1, len(log))], append(seen, moved)
	}
	return true
}

// arrival returns the revision by which the last text before some tips was moved here, unless any of that
// text was begun here or came from a third name.
func (n *Note) arrival(tips Version) (moved Revision, ok bool) {
	var origins, givenUp Version
	n.walk(n.lastTexts(tips.IDs()), func(rev Revision) bool {
		parents := n.parents(rev)
		switch {
		case givenUp.Has(rev.ID), rev.Deleted():
			return false
		case rev.Move != "", !slices.ContainsFunc(parents, Revision.HasBody),
			rev.chooses() && !parents.hasBody(rev.Body) && slices.ContainsFunc(parents, Revision.Deleted):
			origins = append(origins, rev)
			return false
		case rev.chooses() && parents.hasBody(rev.Body):
			givenUp = append(givenUp, slices.DeleteFunc(parents, func(p Revision) bool { return p.Body == rev.Body })...)
		}
		return true
	})
	if len(origins) == 0 || slices.ContainsFunc(origins, func(rev Revision) bool { return rev.Move == "" || rev.Move != origins[0].Move }) {
		return Revision{}, false
	}
	return origins[0], true
}
