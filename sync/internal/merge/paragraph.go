package merge

// paragraphs says which paragraph each line joins: one of the base, named by
// its first line there, or a new one that was set off with a blank line, named
// by its opening words. A list or log that merely starts has no name, since
// its first line is chance.
func (s *side) paragraphs(base note) []membership {
	first := make([]int, len(base))
	for i := range base {
		first[i] = i
		if !base.breaksAt(i) {
			first[i] = first[i-1]
		}
	}
	joins := make([]membership, len(s.note))
	for start, end := 0, 1; start < len(s.note); start, end = end, end+1 {
		for end < len(s.note) && !s.breaksAt(end) {
			end++
		}
		joined := membership{none, none}
		if s.note[start].kind == plain && (s.addedBlank(start-1) || s.addedBlank(end)) {
			joined.opener = start
		}
		for j := start; j < end; j++ {
			if s.origin[j] != none {
				joined = membership{id(first[s.origin[j]]), none}
				break
			}
		}
		for j := start; j < end; j++ {
			joins[j] = joined
		}
		joins[start].opener = none
	}
	return joins
}

type membership struct {
	old    id  // the paragraph of the base
	opener int // or else the line that opens the new paragraph
}

func (s *side) paragraphOf(j int) id { return max(s.joins[j].old, s.idAt(s.joins[j].opener)) }

func (n note) breaksAt(i int) bool {
	apart := func(k kind) bool { return k == blank || k == heading || k == codeBlock || k == edge }
	return apart(n.kindAt(i)) || apart(n.kindAt(i-1))
}

func (s *side) addedBlank(j int) bool {
	return j >= 0 && j < len(s.note) && s.note[j].kind == blank && s.origin[j] == none
}
