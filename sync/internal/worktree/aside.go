package worktree

import (
	"maps"
	"os"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// This file follows a note's old file, which has been moved aside while a program was writing to it. What
// the program wrote there is in plain sight for as long as that file lasts, and then goes to the note.

// movesOwnOutput reports whether a command moves away a file that its own shell is rewriting, which is meant to go.
func (m *Mount) movesOwnOutput(op settle.Op, cut settle.Cut) bool {
	return op.Kind == settle.Rename && note.Within(cut.Path, op.Path) && !cut.Appends && m.parts.Readers.Started(cut.By, op.By)
}

// rescueAside comes before an operation, which may destroy such a file.
func (m *Mount) rescueAside(op settle.Op) {
	destroyed := destroyedBy(op)
	if destroyed == "" {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(m.parted)) {
		if p := m.parted[id]; p != nil && p.aside == destroyed {
			if err := m.deliver(p, p.closed); err != nil {
				m.parts.Warn(err)
			}
			if p.closed {
				delete(m.parted, id)
			}
		}
	}
}

func destroyedBy(op settle.Op) (path string) {
	switch {
	case op.Kind == settle.Unlink, op.Kind == settle.Open && op.Flags&os.O_TRUNC != 0:
		return op.Path
	case op.Kind == settle.Rename && !op.Exchange:
		return op.To
	}
	return ""
}

// followAside follows a rename. A file that is a note again holds its own writes.
func (m *Mount) followAside(rename settle.Op) {
	for id, p := range m.parted {
		if p.aside == "" || !note.Within(p.aside, rename.Path) {
			continue
		}
		p.aside = rename.To + p.aside[len(rename.Path):]
		if note.IsNote(p.aside) {
			delete(m.parted, id)
		}
	}
}
