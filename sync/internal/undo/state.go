package undo

import (
	"bytes"
	"cmp"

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

func stateOf(rev history.Revision, read history.Reader) (State, error) {
	if !rev.HasBody() {
		return State{}, nil
	}
	text, err := read(rev)
	return State{rev.Path, text}, err
}

// without returns the present with a line of changes undone. It replays what others did between those changes
// and after them, and not the reverse of each, since then to undo them a second time finds nothing to do.
func without(present State, line []history.Change, read history.Reader) (State, error) {
	undone, err := stateOf(line[0].Before, read)
	for i, change := range line {
		after, unread := stateOf(change.After, read)
		next, unreadNext := present, error(nil)
		if i+1 < len(line) {
			next, unreadNext = stateOf(line[i+1].Before, read)
		}
		if err = cmp.Or(err, unread, unreadNext); err == nil { // each text is asked for, so that all are fetched at once
			undone, err = combine(after, next, undone)
		}
	}
	return undone, err
}

// combine is the three-way merge of what later became of a note, and what undoing makes of it.
func combine(base, later, undone State) (State, error) {
	switch {
	case later.equal(base):
		return undone, nil
	case undone.equal(base), undone.equal(later), !later.Exists():
		return later, nil
	case !base.Exists() && len(lines.Of(undone.Text).Without(lines.Of(later.Text))) == 0:
		return later, nil // it has been brought back already
	case !base.Exists():
		return State{}, history.Decline("it was deleted, and another text has its name now")
	}
	text, err := combineTexts(base.Text, later.Text, undone.Text)
	switch {
	case err != nil:
		return State{}, history.Decline("later changes overlap with it: %v", err)
	case len(text) > note.MaxSize:
		return State{}, history.Decline("it would be over the limit of 1 MiB for a note")
	case !undone.Exists() && len(lines.Of(text)) == 0:
		return State{}, nil
	case undone.Exists() && note.NameOf(later.Path) == note.NameOf(base.Path):
		return State{undone.Path, text}, nil
	}
	return State{later.Path, text}, nil
}

// combineTexts first looks whether any of the change is left. If it is not, the merge would take a line that
// was written in the place of a removed one for an edit of it.
func combineTexts(base, later, undone []byte) ([]byte, error) {
	change := lines.Change{Old: lines.Of(undone), New: lines.Of(base)}
	if fate := change.In(lines.Of(later), lines.Loose); !change.Empty() && len(fate.Gone) == 0 && len(fate.Lost) == len(change.New.Without(change.Old)) {
		return later, nil
	}
	return lines.InUTF8([][]byte{base, later, undone}, func(t [][]byte) ([]byte, error) { return merge.Loose.Merge(t[0], t[1], t[2]) })
}
