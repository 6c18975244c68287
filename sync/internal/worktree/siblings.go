package worktree

import (
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// removedSiblings returns the siblings that the user has removed or moved, and marks those they edited.
func (t *Tree) removedSiblings(e ledger.Editor) (removed []history.Baseline) {
	for _, b := range e.Siblings() {
		if t.settler.Unsettled(b.Path) {
			continue
		}
		witnessed := t.takeCircumstances(b.Path)
		switch found, err := t.look(b.Path, b); {
		case err != nil:
			b.Edited, b.Sure = true, false
		case !found.Exists() && t.wentInACleanUp(witnessed): // nobody chose, so it is written again
			b = history.Baseline{Path: b.Path}
		case !found.Exists():
			removed = append(removed, b)
			continue
		default:
			b.Edited = found.Body != b.Body
			b.Stat, b.Sure = found.Stat, found.Sure && !b.Edited
		}
		t.setBaseline(e, b, true)
		if b.Edited {
			delete(t.unsure, b.Path)
		}
	}
	return removed
}

// SawSibling remembers that someone has read a revision, if a sibling shows it.
func (t *Tree) SawSibling(rec *ledger.Record, id note.ID) {
	for _, b := range rec.Siblings() {
		if b.Rev == id {
			t.lastRead[b.Path] = id
		}
	}
}

// GivenUp returns the revision that is settled when a sibling loses to a text. If it has changed since it
// was last read, that is the one that was read, and the newer stays in conflict. This holds once: a
// read may go unseen, and must not be the only way out. A sibling that check-out left incomplete settles nothing.
func (t *Tree) GivenUp(rec *ledger.Record, sibling history.Baseline, winner note.Hash) note.ID {
	read, ok := rec.Revision(t.lastRead[sibling.Path])
	shown, _ := rec.Revision(sibling.Rev)
	delete(t.lastRead, sibling.Path)
	switch {
	case sibling.Edited:
	case !sibling.Notice && sibling.Body != shown.Body:
		return note.ID{}
	case ok && read.Body != shown.Body && winner != sibling.Body:
		return read.ID
	}
	return sibling.Rev
}

// adoptSibling looks for a file of unknown origin that is byte for byte a sibling about to be written,
// and reports whether it found one. Left alone, it would get a twin, and removing it would settle nothing.
func (t *Tree) adoptSibling(e ledger.Editor, steps []history.Step) bool {
	for _, s := range steps {
		want := s.Baseline()
		if !s.Sibling || !s.Writes() || !want.Exists() {
			continue
		}
		for n := 1; n <= len(steps)+len(e.Siblings())+len(t.strays)+1; n++ {
			want.Path = note.Sibling(e.Path(), n)
			if t.ledger.Owner(want.Path) != nil {
				continue
			}
			// Rule: An unknown sibling adopts the head that it equals.
			if t.holds(want.Path, want.Body) {
				t.setBaseline(e, want, true)
				return true
			}
		}
	}
	return false
}
