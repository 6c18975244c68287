package merge

// A membership says which paragraph a line joins.
type membership struct {
	old    id   // the paragraph of the base, named by its first line
	opener int  // or else the line that opens the new paragraph
	setOff bool // the paragraph is new, and came with a blank line of its own
}

func (s *side) paragraphOf(j int) id {
	if s.joins[j].opener != none {
		return s.idAt(s.joins[j].opener)
	}
	return s.joins[j].old
}

// paragraphs returns the membership of each line. A new paragraph counts only
// if it was set off with a new blank line. A list or log that merely starts has
// no name, since its first line is chance.
func (s *side) paragraphs(base note) []membership {
	first := make([]int, len(base))
	for i := range base {
		first[i] = i
		if !base.breaksAt(i) {
			first[i] = first[i-1]
		}
	}
	joins, setOff := make([]membership, len(s.note)), s.setOff(base)
	for from, to := 0, 1; from < len(s.note); from, to = to, to+1 {
		for to < len(s.note) && !s.breaksAt(to) {
			to++
		}
		joined := membership{none, none, setOff[from]}
		if s.note[from].kind == plain && setOff[from] {
			joined.opener = from
		}
		for j := from; j < to; j++ {
			if s.origin[j] != none {
				joined = membership{id(first[s.origin[j]]), none, false}
				break
			}
		}
		for j := from; j < to; j++ {
			joins[j] = joined
		}
		joins[from].opener = none
	}
	return joins
}

// setOff marks the lines of each gap that has more breaks than it had in the base.
func (s *side) setOff(base note) []bool {
	breaks := func(n note) (count int) {
		for i := range n {
			count += min(len(n[i].space), 1)
		}
		return count
	}
	marked := make([]bool, len(s.note))
	for _, g := range s.gaps {
		more := breaks(s.note[g.j:g.jEnd+1]) > breaks(base[g.i:g.iEnd+1])
		for j := g.j; j < g.jEnd; j++ {
			marked[j] = more
		}
	}
	return marked
}
