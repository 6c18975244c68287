package settle

import "ohmem/sync/internal/note"

// A rename that the mount sees is a move. This file recognises the others: by the inode, and failing
// that by the text.

// A Lookalike is a file that has the inode number which a note's file had. Disks use a number again as
// soon as it is free, so it may be another file.
type Lookalike struct {
	Born     int64 // when it was created, or 0 if the disk does not say
	Changed  int64 // the change time that the note's file had when it was last seen
	Outlived bool  // the note's file was seen after that tick of the disk's clock had passed
}

// IsSame reports whether it is the note's file. Where the times cannot tell, the text must be the same.
func (l Lookalike) IsSame(sameText func() bool) bool {
	switch {
	case l.Born == 0, l.Born == l.Changed && !l.Outlived:
		return sameText()
	// Rule: A new file that reuses an inode is not the note that had it.
	case l.Born > l.Changed:
		return false
	}
	return true
}

// An Arrival is a note that has just been created.
type Arrival struct {
	Path string
	Rev  note.ID
}

// Arrived remembers a new note for as long as any file is unsettled. It may be the copy of one that goes.
func (s *Settler) Arrived(text note.Hash, a Arrival) {
	if s.arrivals == nil {
		s.arrivals = map[note.Hash][]Arrival{}
	}
	s.arrivals[text] = append(s.arrivals[text], a)
}

// Pair returns, by old path, which of some deletions were moves by copying and removing. Equal text only
// counts where one note went and one came. textOf gives the zero Hash for a path that held no note.
func (s *Settler) Pair(deletions []Save, textOf func(path string) note.Hash) map[string]Arrival {
	if len(s.arrivals) == 0 || len(deletions) == 0 {
		return nil
	}
	gone, count := map[string]note.Hash{}, map[note.Hash]int{}
	for _, save := range deletions {
		gone[save.Path] = textOf(save.Path)
	}
	for _, text := range gone {
		count[text]++
	}
	for path := range s.Missing() {
		if _, counted := gone[path]; !counted {
			count[textOf(path)]++
		}
	}
	pairs := map[string]Arrival{}
	for path, text := range gone {
		if came := s.arrivals[text]; len(came) == 1 && count[text] == 1 && came[0].Path != path {
			pairs[path] = came[0]
		}
		delete(s.arrivals, text)
	}
	return pairs
}

// Unpaired returns the new notes that may yet turn out to be where a missing one has moved.
func (s *Settler) Unpaired(textOf func(path string) note.Hash) (paths []string) {
	for path := range s.Missing() {
		if came := s.arrivals[textOf(path)]; len(came) == 1 {
			paths = append(paths, came[0].Path)
		}
	}
	return paths
}
