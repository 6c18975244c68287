package merge

import "slices"

// A stop is a line on a side's route: the side's lines in order, with those that
// it deleted put back where they were. Both routes thus pass every line of the
// base, and a replacement is simply what follows the lines that it replaced.
type stop struct {
	id       id
	j        int  // its line on this side, or none if it was deleted
	replaced bool // it was deleted, and there is new text in its stead
	replaces bool // it opens such text
}

func (s *side) traceRoute(base note) {
	s.route = make([]stop, 0, len(s.note))
	done := 0
	for _, g := range s.gaps {
		s.passLines(done, g.j)
		s.passGap(base, g)
		done = g.jEnd
	}
	s.passLines(done, len(s.note))
}

func (s *side) passLines(from, to int) {
	for j := from; j < to; j++ {
		s.route = append(s.route, stop{id: s.idAt(j), j: j})
	}
}

func (s *side) passDeleted(gone []int, replaced bool) {
	for _, i := range gone {
		s.route = append(s.route, stop{id: id(i), j: none, replaced: replaced})
	}
}

// passGap puts each block of new text after the deleted lines that it can stand for.
func (s *side) passGap(base note, g span) {
	gone := unmatched(s.fate, g.i, g.iEnd)
	oneForOne := s.oneForOne(base, gone, g)
	var taken []int
	for from := g.j; from < g.jEnd; {
		to, count := from+1, 1
		if !oneForOne {
			to, count = s.blockEnd(from, g.jEnd), s.reach(from, base, gone)
		}
		if count > 0 {
			taken, gone = gone[:count], gone[count:]
		}
		replaces := s.origin[from] == none && s.replaces(from, base, taken)
		s.passDeleted(taken[:count], replaces)
		s.route = append(s.route, stop{id: s.idAt(from), j: from, replaces: replaces})
		s.passLines(from+1, to)
		from = to
	}
	s.passDeleted(gone, false)
}

// oneForOne reports whether each item or paragraph that went has one of its kind in its place.
func (s *side) oneForOne(base note, gone []int, g span) bool {
	return slices.EqualFunc(gone, s.note[g.j:g.jEnd], func(i int, l line) bool {
		return base[i].kind == l.kind && (l.listed() || base.breaksAt(i))
	})
}

// reach counts the deleted lines that come before the block which line j opens:
// all up to a section or a later paragraph that is further out than the block.
func (s *side) reach(j int, base note, gone []int) int {
	for k, i := range gone {
		if base.depth(i) < s.depth(j) && (k > 0 || base.depth(i) < paragraphDepth) {
			return k
		}
	}
	return len(gone)
}

// replaces reports whether the block that line j opens stands for some deleted
// lines. A new section does not stand for a paragraph or an item.
func (s *side) replaces(j int, base note, gone []int) bool {
	return len(gone) > 0 && s.depth(j) >= min(base.depth(gone[0]), paragraphDepth)
}
