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
	i := slices.IndexFunc(skipped, Revision.MovedAway)
	if i < 0 || n.movedBack(tip, skipped[:i]) {
		return []note.Revision{n.spell(tip, bases, skipped)}
	}
	move := skipped[i]
	before, earlier := n.lineage(move)
	skipped = slices.DeleteFunc(skipped, func(rev Revision) bool { return rev.ID == move.ID || earlier.Has(rev.ID) })
	bases = slices.DeleteFunc(bases, func(rev Revision) bool { return before.Has(rev.ID) })
	return []note.Revision{n.spell(move, before, earlier), n.spell(tip, append(bases, move), skipped)}
}

// spell returns a draft as other machines are to see it.
func (n *Note) spell(draft Revision, bases, skipped Version) note.Revision {
	rev := draft.Revision
	// Rule: An entry names its published ancestors and the drafts that it skips.
	rev.Parents, rev.Supersedes = bases.IDs(), skipped[:min(len(skipped), note.MaxLinks)].IDs()
	switch to := n.MovedTo(draft); {
	case draft.HasBody() && n.movedBack(draft, skipped):
		rev.Move = ""
	case draft.HasBody():
		rev.Move = n.movedFrom(draft, skipped)
	case to != nil:
		rev.Move = to.Path()
	case draft.MovedAway() && !n.store.Other(draft.Move).Pending():
		rev.Move = "" // to other machines, which never see it under the new name, it is a deletion
	}
	return rev
}

// movedFrom returns the name that other machines know a draft's text under, if it was moved here.
func (n *Note) movedFrom(draft Revision, skipped Version) string {
	for _, rev := range append(Version{draft}, skipped...) {
		if rev.HasBody() && rev.Move != "" {
			return n.origin(rev)
		}
		if rev.MovedAway() { // what came before belongs to the note that left
			break
		}
	}
	return ""
}

func (n *Note) movedBack(draft Revision, skipped Version) bool {
	return note.NameOf(n.movedFrom(draft, skipped)) == n.Name()
}
