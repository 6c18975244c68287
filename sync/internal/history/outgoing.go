package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// Outgoing returns the revisions that publish a tip. The drafts behind it are only named: their text
// stays here, so signing in never uploads what was deleted earlier. If the name was used again after the
// note moved away, the move comes first. Other machines would otherwise take the new note for an edit of
// the old one, and merge into it.
func (n *Note) Outgoing(tip Revision) []note.Revision {
	bases, skipped := n.lineage(tip)
	move, moved := n.lastDeparture(append(Version{tip}, skipped...))
	if !moved {
		return []note.Revision{n.spell(tip, bases, skipped)}
	}
	before, earlier := n.lineage(move)
	skipped = slices.DeleteFunc(skipped, func(rev Revision) bool { return rev.ID == move.ID || earlier.Has(rev.ID) })
	bases = slices.DeleteFunc(bases, func(rev Revision) bool { return before.Has(rev.ID) })
	return []note.Revision{n.spell(move, before, earlier), n.spell(tip, append(bases, move), skipped)}
}

// lastDeparture returns the latest move among a tip and its drafts from which the note did not come back.
func (n *Note) lastDeparture(drafts Version) (Revision, bool) {
	since := 0
	for i := 1; i < len(drafts); i++ {
		if drafts[i].MovedAway() {
			if !n.movedBack(drafts[since:i]) {
				return drafts[i], true
			}
			since = i + 1
		}
	}
	return Revision{}, false
}

// spell returns a draft as other machines are to see it.
func (n *Note) spell(draft Revision, bases, skipped Version) note.Revision {
	rev := draft.Revision
	// Rule: An entry names its published ancestors and the drafts that it skips.
	rev.Parents, rev.Supersedes = n.nameable(bases).IDs(), skipped[:min(len(skipped), note.MaxLinks)].IDs()
	drafts := append(Version{draft}, skipped...)
	switch to := n.MovedTo(draft); {
	case draft.HasBody() && n.movedBack(drafts):
		rev.Move = ""
	case draft.HasBody():
		rev.Move = n.movedFrom(n.keptBy(draft))
	case to == n: // another note has taken its place on the way, and come here
	case to != nil && to.gaveUpMove():
		rev.Move = "" // other machines never see its text under the new name
	case to != nil:
		rev.Move = to.Path()
	case draft.MovedAway() && !n.store.Other(draft.Move).Pending():
		rev.Move = "" // to other machines, which never see it under the new name, it is a deletion
	}
	return rev
}

// keptBy returns a draft and the drafts that its text comes from, nearest first. A moved text that was given
// up for another is not among them, or edits under the old name would follow it into that other note.
func (n *Note) keptBy(draft Revision) (kept Version) {
	var givenUp Version
	n.walk([]note.ID{draft.ID}, func(rev Revision) bool {
		if !rev.Draft() && rev.ID != draft.ID || givenUp.Has(rev.ID) {
			return false
		}
		kept, givenUp = append(kept, rev), append(givenUp, givenUpBy(rev, n.parents(rev))...)
		return true
	})
	return kept
}

// gaveUpMove reports whether an unpublished move brought a text here, and no tip has kept any.
func (n *Note) gaveUpMove() (gaveUp bool) {
	for _, t := range n.state.Tips {
		if n.movedFrom(n.keptBy(t.Revision)) != "" {
			return false
		}
		_, skipped := n.lineage(t.Revision)
		gaveUp = gaveUp || n.movedFrom(skipped) != ""
	}
	return gaveUp
}

// nameable returns as many of a draft's bases as an entry can name. Those that are heads must be among them.
func (n *Note) nameable(bases Version) Version {
	if len(bases) <= note.MaxLinks {
		return bases
	}
	var heads, older Version
	for _, base := range bases {
		if Version(n.state.Published).Has(base.ID) {
			heads = append(heads, base)
		} else {
			older = append(older, base)
		}
	}
	return append(heads, older...)[:note.MaxLinks]
}

// movedFrom returns the name that other machines know the first draft's text under, if it was moved here.
func (n *Note) movedFrom(drafts Version) string {
	for _, rev := range drafts {
		if rev.HasBody() && rev.Move != "" {
			return n.origin(rev)
		}
		if rev.MovedAway() { // what came before belongs to the note that left
			break
		}
	}
	return ""
}

func (n *Note) movedBack(drafts Version) bool { return note.NameOf(n.movedFrom(drafts)) == n.Name() }
