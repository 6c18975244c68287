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

// Unwritten reports whether check-out has left the note's file missing or incomplete. Whoever saves it now
// may have read only that.
func (n *Note) Unwritten() bool {
	own := n.Own()
	return own.HasBody() && n.state.File.Body != own.Body
}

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
// and lacks the changes since. If it is a fragment, or may have been made from one, it descends from nothing.
// A merge would take all that it lacks for deleted.
func (n *Note) ParentOf(saved []byte, basis seen.Basis, present note.ID) note.ID {
	parent, _ := n.Revision(present)
	if old, known := n.Revision(basis.Rev); known && undoes(old, parent) {
		base, hasBase := n.Body(old.Body)
		current, hasCurrent := n.Body(parent.Body)
		if !hasBase || !hasCurrent || !parent.HasBody() || !hasChanges(base, current, saved, basis.Reopened) {
			parent = old
		}
	}
	if !basis.Torn && !basis.Partial && !n.Unwritten() {
		return parent.ID
	}
	text, here := n.Lines(parent.ID)
	fate := lines.Change{New: text}.In(lines.Of(saved), lines.Extended)
	takesOne := len(fate.Lost) == 1 && len(fate.Own) == 0 && !basis.Partial // as a worker does off a queue
	// Rule: A save from a read of half a rewrite descends from nothing.
	if !here || len(fate.Lost) > 0 && !takesOne {
		return note.ID{}
	}
	return parent.ID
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
	merged, err := merge.Loose.Merge(base, saved, current)
	return err == nil && bytes.Equal(merged, saved)
}

// Lines returns the lines of a revision, if its text is here.
func (n *Note) Lines(id note.ID) (lines.Text, bool) {
	rev, known := n.Revision(id)
	body, here := n.Body(rev.Body)
	return lines.Of(body), known && here
}
