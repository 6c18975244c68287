package history

import (
	"bytes"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
)

// TornRead is stored in place of what a writer last saw, if that may have been part of a text. It names no revision.
var TornRead = note.ID(bytes.Repeat([]byte{0xff}, len(note.ID{})))

// StaleParent returns read if a save by someone who last saw that revision would undo what the file has
// gained since, and otherwise the zero ID.
func (n *Note) StaleParent(read note.ID) note.ID {
	if old, ok := n.Revision(read); ok && undoes(old, n.Own()) {
		return read
	}
	return note.ID{}
}

// undoes reports whether going back to an old revision loses anything. Writing where a note was deleted does not.
func undoes(old, present Revision) bool {
	return old.Body != present.Body && (present.HasBody() || present.MovedAway())
}

// ParentOf returns what a save descends from: the present revision, unless it was made from an older one
// and lacks the changes since. If it may have been made from a fragment it descends from nothing, or a
// merge would take all that its writer never read for deleted.
func (n *Note) ParentOf(saved []byte, basis seen.Basis, present note.ID) note.ID {
	old, stale := n.Revision(basis.Rev)
	own, _ := n.Revision(present)
	stale = stale && undoes(old, own)
	if !stale && !basis.Torn {
		return present
	}
	base, hasBase := n.Body(old.Body)
	current, hasCurrent := n.Body(own.Body)
	if own.MovedAway() { // a merge would carry the save to the new name
		current = base
	}
	// Rule: A save from a read of half a rewrite descends from nothing.
	if basis.Torn && cutShort(current, saved) && (!hasBase || !old.HasBody() || cutShort(base, saved)) {
		return note.ID{}
	}
	if !stale || hasBase && hasCurrent && own.HasBody() && hasChanges(base, current, saved, basis.Reopened) {
		return present
	}
	return old.ID
}

// cutShort reports whether a save lacks more of a text than the one line that a worker takes off a queue.
func cutShort(text, saved []byte) bool {
	fate := lines.Change{New: lines.Of(text)}.In(lines.Of(saved), lines.Extended)
	return len(fate.Lost) > 1 || len(fate.Lost) > 0 && len(fate.Own) > 0
}

// hasChanges reports whether a save has what changed from base to current, or an edited form of it.
func hasChanges(base, current, saved []byte, reopened bool) bool {
	change, likeness := lines.Change{Old: lines.Of(base), New: lines.Of(current)}, lines.Extended
	if reopened {
		likeness = lines.Close
	}
	if !change.Empty() && !change.In(lines.Of(saved), likeness).Lacks() {
		return true
	}
	merged, err := merge.Merge(base, saved, current)
	return err == nil && bytes.Equal(merged, saved)
}

// Lines returns the lines of a revision, if its text is here.
func (n *Note) Lines(id note.ID) (lines.Text, bool) {
	rev, known := n.Revision(id)
	body, here := n.Body(rev.Body)
	return lines.Of(body), known && here
}
