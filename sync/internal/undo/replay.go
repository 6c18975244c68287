package undo

import (
	"bytes"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// A State is a note's name and text. The zero State is no note.
type State struct {
	Path string
	Text []byte
}

// Exists reports whether there is a note.
func (s State) Exists() bool { return s.Path != "" }

func (s State) equal(other State) bool {
	return note.NameOf(s.Path) == note.NameOf(other.Path) && bytes.Equal(s.Text, other.Text)
}

// A replay goes through the states that a note has been in, and keeps track of what it would be without the changes.
type replay struct {
	weave   *weave
	now     State
	last    State       // the latest in which it existed
	path    string      // that the note would have; empty if a change made it
	changes [][2][]byte // the text before and after each
	others  bool        // other work has changed the text since the first
	deleted bool        // by other work
	taken   bool        // a change deleted it, and another text has had its name since
}

func startAt(s State) replay {
	return replay{weave: newWeave(s.Text), now: s, last: s, path: s.Path, deleted: !s.Exists()}
}

// change goes on to a state that is to be undone.
func (r *replay) change(s State) {
	if r.deleted {
		*r = startAt(State{})
	}
	r.changes, r.deleted = append(r.changes, [2][]byte{r.now.Text, s.Text}), false
	r.weave.change(s.Text)
	r.arrive(s)
}

// follow goes on to a state that is other work.
func (r *replay) follow(s State, restored bool) {
	isNew, reverts := !r.now.Exists() && s.Exists() && !restored, restored && r.gives(s)
	switch {
	case isNew && (r.deleted || r.path == ""), reverts && r.weave.entangled(): // nothing is left of the changes
		*r = startAt(s)
		return
	case reverts:
		r.weave.revert()
	default:
		r.weave.follow(s.Text, restored)
	}
	if s.Exists() && r.now.Exists() && r.path != "" && note.NameOf(s.Path) != note.NameOf(r.now.Path) {
		r.path = s.Path
	}
	r.others, r.deleted, r.taken = r.others || !bytes.Equal(s.Text, r.now.Text), !s.Exists(), r.taken || isNew
	r.arrive(s)
}

func (r *replay) arrive(s State) {
	if r.now = s; s.Exists() {
		r.last = s
	}
}

// gives reports whether undoing the changes now would give a state's text.
func (r *replay) gives(s State) bool {
	undone, err := r.undone()
	return err == nil && !r.deleted && bytes.Equal(undone.Text, s.Text)
}

// undone returns the note without the changes.
func (r *replay) undone() (State, error) {
	if r.deleted || len(r.changes) == 0 {
		return r.now, nil
	}
	text, err := r.text()
	switch {
	case err != nil:
		return State{}, err
	case len(text) > note.MaxSize:
		return State{}, history.Decline("it would be over the limit of 1 MiB for a note")
	case r.path != "":
		return State{r.path, text}, nil
	case len(lines.Of(text)) == 0:
		return State{}, nil
	}
	return State{r.last.Path, text}, nil
}

func (r *replay) text() ([]byte, error) {
	switch {
	case !r.others:
		return r.changes[0][0], nil
	case r.taken && slices.ContainsFunc(r.weave.lines, func(l *line) bool { return l.owed() && !l.blank() }):
		return nil, history.Decline("it was deleted, and a different note has its name now")
	case r.weave.entangled():
		return r.merged()
	}
	if text, fits := r.weave.undone(r.last.Text); fits {
		return text, nil
	}
	return nil, history.Decline("its encoding has changed, and the lines cannot be put back in it")
}

// merged leaves it to the three-way merge, which can see into lines and knows of dates and numbered lists. It
// adds to the text before the changes what others did between them and after them.
func (r *replay) merged() (text []byte, err error) {
	text = r.changes[0][0]
	for i, change := range r.changes {
		next := r.now.Text
		if i+1 < len(r.changes) {
			next = r.changes[i+1][0]
		}
		text, err = lines.InUTF8([][]byte{change[1], next, text}, func(t [][]byte) ([]byte, error) { return merge.Loose.Merge(t[0], t[1], t[2]) })
		if err != nil {
			return nil, history.Decline("later work has changed or built on the same lines")
		}
	}
	return text, nil
}
