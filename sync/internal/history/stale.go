package history

import (
	"bytes"

	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// StaleParent returns seen if a save by someone who last saw that revision would undo what the file has
// gained since, and otherwise the zero ID.
func (n *Note) StaleParent(seen note.ID) note.ID {
	old, ok := n.Revision(seen)
	// Writing where a note was deleted undoes nobody's text.
	if own := n.Own(); !ok || old.Body == own.Body || own.Deleted() && !own.MovedAway() {
		return note.ID{}
	}
	return seen
}

// ParentOf returns what a save descends from: the baseline, unless its writer was stale and it lacks
// the changes made since.
func (n *Note) ParentOf(saved []byte) note.ID {
	file := n.state.File
	old, ok := n.Revision(file.Stale)
	if !ok {
		return file.Rev
	}
	base, hasBase := n.Body(old.Body)
	current, hasCurrent := n.Body(file.Body)
	if hasBase && hasCurrent && file.Exists() {
		if merged, err := merge.Merge(base, saved, current); err == nil && bytes.Equal(merged, saved) {
			return file.Rev
		}
	}
	return old.ID
}

// DropsLastLines reports whether a save lacks a line that the file's revision added.
func (n *Note) DropsLastLines(saved []byte) bool {
	last, spared := n.Own(), map[string]bool{"": true}
	var older []byte
	if len(last.Parents) > 0 {
		parent, _ := n.Revision(last.Parents[0])
		var here bool
		if older, here = n.Body(parent.Body); !here {
			return false
		}
	}
	for _, text := range [][]byte{saved, older} {
		for line := range bytes.Lines(text) {
			spared[string(bytes.TrimSpace(line))] = true
		}
	}
	text, _ := n.Body(last.Body)
	for line := range bytes.Lines(text) {
		if !spared[string(bytes.TrimSpace(line))] {
			return true
		}
	}
	return false
}
