package history

import "slices"

// Moves can destroy a note without deleting it under the name that other machines know: another note is
// moved over it, or it is moved away and overwritten there.

// Origin returns the name that an unpublished move brought a file's last text from, or nil.
func Origin(n *Note) *Note {
	if moved, ok := n.arrival(Version{n.Own()}); ok && moved.Draft() {
		return n.store.Other(n.origin(moved))
	}
	return nil
}

// CameFrom returns the name from which a revision's text was moved here, or nil.
func CameFrom(n *Note, rev Revision) *Note {
	if moved, ok := n.arrival(Version{rev}); ok {
		return n.store.Other(moved.Move)
	}
	return nil
}

// Stranded reports whether unpublished moves have left a name without text, and the text that other
// machines have under it in no note. One that was only moved and then deleted is lost under its new name.
func Stranded(n *Note) bool {
	_, stranded := strandingMove(n)
	return stranded
}

func strandingMove(n *Note) (first Revision, stranded bool) {
	own := n.Own()
	if own.Size > 0 || !own.Draft() {
		return first, false
	}
	bases, drafts := n.lineage(own)
	moves := slices.DeleteFunc(append(Version{own}, drafts...), func(rev Revision) bool { return rev.Move == "" })
	if len(moves) == 0 || !slices.ContainsFunc(bases, func(base Revision) bool { return base.Size > 0 }) {
		return first, false
	}
	first = moves[len(moves)-1]
	return first, n.MovedTo(first) == nil && (first.ID != own.ID || Origin(n.LastName()) != n)
}
