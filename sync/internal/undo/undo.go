// Package undo works out what the notes would be if some of their revisions had not been made, and all
// later ones had. It follows each line through the later revisions, and where those have touched the same lines
// it asks the three-way merge. It is pure.
package undo

import (
	"cmp"
	"maps"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A Case is the changes to undo in one note, under whatever names.
type Case struct {
	Present  history.Revision   // what the note's file holds, or its tombstone
	chains   [][]history.Change // each oldest first; changes are in different ones if neither had seen the other
	routes   []route            // one for each of those
	obstacle error
}

// A Selection sorts the revisions to undo by note. It takes them one at a time, so that its caller can let
// others at the notes in between: each is chosen, each that is chosen is filed, and each case is traced.
type Selection struct {
	noteAt func(path string) *history.Note
	chosen map[note.ID]history.Revision
	cases  map[note.Name]*Case
}

func NewSelection(noteAt func(path string) *history.Note) *Selection {
	return &Selection{noteAt, map[note.ID]history.Revision{}, map[note.Name]*Case{}}
}

// Choose adds a revision, and with either half of a move the other.
func (s *Selection) Choose(rev history.Revision) {
	s.chosen[rev.ID] = rev
	if other, moved := s.noteAt(rev.Path).OtherHalf(rev); moved && rev.Kind != note.Merge {
		s.chosen[other.ID] = other
	}
}

// Chosen returns the revisions to undo, oldest first.
func (s *Selection) Chosen() []history.Revision {
	return slices.SortedFunc(maps.Values(s.chosen), func(a, b history.Revision) int { return history.NewestFirst(b, a) })
}

// File puts a revision under the note that has it now, and returns that note's case.
func (s *Selection) File(rev history.Revision) *Case {
	n := s.noteAt(rev.Path)
	c := s.caseOf(n.Follow(rev, func(left history.Revision) bool { return !s.displaces(left) }))
	_, moved := n.OtherHalf(rev)
	switch {
	case s.displaces(rev) || !moved || rev.Kind == note.Merge:
		c.add(n.ChangeHere(rev), n)
	case rev.HasBody(): // which stands for both halves
		c.add(n.Change(rev), n)
	}
	return c
}

// displaces reports whether a revision is half of a selected move that took another note's place. That is
// undone as a deletion under one name and a change under the other, so that both notes come back.
func (s *Selection) displaces(half history.Revision) bool {
	if _, chosen := s.chosen[half.ID]; !chosen || half.Move == "" {
		return false
	}
	if !half.HasBody() {
		half, _ = s.noteAt(half.Path).OtherHalf(half)
	}
	displaced := s.noteAt(half.Path).ChangeHere(half).Before
	_, chosen := s.chosen[displaced.ID]
	return displaced.HasBody() || chosen && !displaced.MovedAway()
}

func (s *Selection) caseOf(n *history.Note) *Case {
	c := s.cases[n.Name()]
	if c == nil {
		c = &Case{Present: n.Own()}
		c.Present.Path, s.cases[n.Name()] = n.Path(), c
		switch {
		case n.InConflict():
			c.Refuse(history.Decline("it is in conflict; resolve the conflict first"))
		case c.Present.ID.IsZero(), len(n.Heads()) > 0 && n.Heads().Body() != c.Present.Body:
			c.Refuse(history.Decline("its latest revision has not been written to its file yet"))
		}
	}
	return c
}

// Cases returns a case for each note, by path.
func (s *Selection) Cases() []*Case {
	return slices.SortedFunc(maps.Values(s.cases), func(a, b *Case) int { return cmp.Compare(a.Present.Path, b.Present.Path) })
}

// Refuse has the note left as it is.
func (c *Case) Refuse(why error) { c.obstacle = cmp.Or(c.obstacle, why) }

func (c *Case) add(change history.Change, n *history.Note) {
	if change.Joins {
		c.Refuse(history.Decline("revision %.8s was made from several versions, so there is no single earlier text to go back to", change.After.ID))
	}
	for i, chain := range c.chains {
		last := &chain[len(chain)-1]
		switch {
		case last.After.ID == change.Before.ID: // so the text in between is not needed
			last.After = change.After
			return
		case note.NameOf(last.After.Path) != n.Name() || n.Descends(change.After, last.After.ID):
			c.chains[i] = append(chain, change)
			return
		}
	}
	c.chains = append(c.chains, []history.Change{change})
}
