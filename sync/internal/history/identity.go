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
	descends := n.descentAmong(side)
	since := func(rev Revision) bool {
		return !common.Has(rev.ID) && slices.ContainsFunc(common, func(base Revision) bool {
			return base.HasBody() && (rev.Order > base.Order || !descends(base, rev.ID))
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
				possible = possible || parent.MovedAway() || !parent.Draft() && !n.undeletes(rev, parent)
			}
		}
		replaced = replaced || certain || possible && !asked
		return true
	})
	return replaced
}

// undeletes reports whether a revision restores the very text that a tombstone is known to have deleted.
// Any other may have been moved here in a draft that the log skips.
func (n *Note) undeletes(rev, tombstone Revision) bool {
	return rev.Kind == note.Restore && slices.ContainsFunc(n.lastTexts(tombstone.Parents), func(id note.ID) bool {
		deleted, _ := n.Revision(id)
		return deleted.Body == rev.Body
	})
}

// chooses reports whether a text was kept in place of other versions. Published together with later
// edits, a resolution is a save with several parents.
func (r Revision) chooses() bool {
	return (r.HasBody() || r.MovedAway()) && (r.Kind == note.Resolution || r.Kind != note.Merge && len(r.Parents) > 1)
}

// givenUpBy returns the parents that a revision has nothing of, because it has just the text of another.
// A choice gives up any version in that way, and a merge only an empty one.
func givenUpBy(rev Revision, parents Version) Version {
	if !parents.hasBody(rev.Body) {
		return nil
	}
	return slices.DeleteFunc(parents, func(p Revision) bool {
		yields := rev.Kind == note.Merge && p.HasBody() && p.Size == 0
		return p.Body == rev.Body || !rev.chooses() && !yields
	})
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
		log, source := n.earlier(moved), n.store.Other(moved.Move)
		if (source == from || !moved.Local) && !n.paired(moved, source) {
			return false
		}
		n, tips, seen = source, log[:min(1, len(log))], append(seen, moved)
	}
	return true
}

// paired reports whether each move from a name to this one, up to a given move, has left a tombstone there.
// A new note that came and went between two pushes leaves none, and must not pass for the one before it.
func (n *Note) paired(moved Revision, source *Note) bool {
	unpaired := 0
	n.walk([]note.ID{moved.ID}, func(rev Revision) bool {
		if rev.HasBody() && note.NameOf(rev.Move) == source.Name() {
			unpaired++
		}
		return true
	})
	source.walk(source.Heads().IDs(), func(rev Revision) bool {
		if rev.MovedAway() && rev.Kind != note.Merge && note.NameOf(rev.Move) == n.Name() {
			unpaired--
		}
		return unpaired > 0
	})
	return unpaired <= 0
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
		}
		givenUp = append(givenUp, givenUpBy(rev, parents)...)
		return true
	})
	if len(origins) == 0 || slices.ContainsFunc(origins, func(rev Revision) bool { return rev.Move == "" || rev.Move != origins[0].Move }) {
		return Revision{}, false
	}
	return origins[0], true
}
