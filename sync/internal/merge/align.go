package merge

import (
	"slices"
)

// A side is one edited version, with each line traced to the base.
type side struct {
	note
	origin []int        // by line: its line in the base, or none
	fate   []int        // by line of the base: its line here, or none
	moved  []bool       // by line of the base
	gaps   []span       // what lies between the lines that stayed in place
	joins  []membership // by line
	at     []int        // by id: its line here, or none
}

func nones(n int) []int { return slices.Repeat([]int{none}, n) }

// align traces n to base, from the surest evidence to the least sure. Blank
// lines are no evidence, and are matched last.
func align(base, n, other note) *side {
	s := &side{note: n, origin: nones(len(n)), fate: nones(len(base)), moved: make([]bool, len(base))}
	whole := span{0, len(base), 0, len(n)}
	s.matchEqual(base)
	changed := spansBetween(s.pairs(), whole)
	s.linkFree(uniquePairs(base.keys(), n.keys(), whole))
	s.linkFree(uniquePairs(base.labels(), n.labels(), whole))
	s.matchEdited(base, other, changed)

	stayed := longestRising(s.pairs())
	for i, j := range s.fate {
		s.moved[i] = j != none
	}
	for _, p := range stayed {
		s.moved[p.i] = false
	}
	s.gaps = spansBetween(stayed, whole)
	for _, gap := range s.gaps {
		s.matchBlanks(base, gap)
	}
	return s
}

func (s *side) link(i, j int) { s.fate[i], s.origin[j] = j, i }

func (s *side) linkFree(pairs []pair) {
	for _, p := range pairs {
		if s.fate[p.i] == none && s.origin[p.j] == none {
			s.link(p.i, p.j)
		}
	}
}

func (s *side) pairs() []pair {
	pairs := make([]pair, 0, len(s.fate))
	for i, j := range s.fate {
		if j != none {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

func (n note) keys() []string {
	keys := make([]string, len(n))
	for i := range n {
		keys[i] = n[i].key
	}
	return keys
}

// labels names each field and row by its label and those of the lines above it.
func (n note) labels() []string {
	labels := make([]string, len(n))
	for i := range n {
		if l := &n[i]; l.label != "" {
			labels[i] = l.label
			for p, depth := l.parent, 0; p != none && depth < 4; p, depth = n[p].parent, depth+1 {
				labels[i] += "\n" + n[p].key[:min(len(n[p].key), 80)]
			}
		}
	}
	return labels
}

// written returns the indexes and keys of the lines that are not blank.
func (n note) written() (at []int, keys []string) {
	at, keys = make([]int, 0, len(n)), make([]string, 0, len(n))
	for i := range n {
		if n[i].kind != blank {
			at, keys = append(at, i), append(keys, n[i].key)
		}
	}
	return at, keys
}

func (s *side) matchEqual(base note) {
	oldAt, oldKeys := base.written()
	newAt, newKeys := s.written()
	work := budget(16 << 20)
	pairs := diff(oldKeys, newKeys, &work)
	slide(pairs, base, oldAt, func(p *pair) *int { return &p.i })
	slide(pairs, s.note, newAt, func(p *pair) *int { return &p.j })
	for _, p := range pairs {
		s.link(oldAt[p.i], newAt[p.j])
	}
}

// slide shifts each unmatched run of n that could as well stand earlier, so
// that it starts where a block does. Without it, an entry put above one with
// the same heading would read as a body followed by a heading.
func slide(pairs []pair, n note, at []int, index func(*pair) *int) {
	for k := range pairs {
		start, end := *index(&pairs[k])+1, len(at)
		if k+1 < len(pairs) {
			end = *index(&pairs[k+1])
		}
		best := 0
		for by := 1; by <= min(k+1, end-start) && *index(&pairs[k+1-by]) == start-by; by++ {
			if n[at[start-by]].key != n[at[end-by]].key {
				break
			}
			if n.depth(at[start-by]) < n.depth(at[start-best]) {
				best = by
			}
		}
		for by := range best {
			*index(&pairs[k-by]) += end - start
		}
	}
}

// matchBlanks prefers a gap's last blanks, so that a block which came or went
// takes the blank line before it along, on both sides alike.
func (s *side) matchBlanks(base note, g span) {
	for g.i < g.iEnd && g.j < g.jEnd && base[g.iEnd-1].kind == blank && s.note[g.jEnd-1].kind == blank {
		g.iEnd, g.jEnd = g.iEnd-1, g.jEnd-1
		s.link(g.iEnd, g.jEnd)
	}
	if g.i+1 < g.iEnd && s.moved[g.i+1] && base.kindAt(g.i+2) == blank {
		return // the blank left with its paragraph
	}
	for ; g.i < g.iEnd && g.j < g.jEnd && base[g.i].kind == blank && s.note[g.j].kind == blank; g.i, g.j = g.i+1, g.j+1 {
		s.link(g.i, g.j)
	}
}

// changes counts the lines that s added, edited or deleted.
func (s *side) changes(base note) int {
	count := len(s.note)
	for i, j := range s.fate {
		if j == none {
			count++
		} else if s.note[j].text == base[i].text {
			count--
		}
	}
	return count
}
