package merge

import (
	"slices"
)

// A side is one edited version, with each line traced to the base.
type side struct {
	version
	origin  []int        // by line: its line in the base, or none
	fate    []int        // by line of the base: its line here, or none
	moved   []bool       // by line of the base
	gaps    []span       // what lies between the lines that stayed in place
	joins   []membership // by line
	route   []stop
	own     []int   // the lines that it added and the other side did not
	written []int   // those, and the ones that it edited to words that the other side does not have
	ranks   []*rank // by line
}

func nones(n int) []int { return slices.Repeat([]int{none}, n) }

// align traces n to base, from the surest evidence to the least sure.
func align(base, n, other note) *side {
	s := &side{version: version{note: n}, origin: nones(len(n)), fate: nones(len(base)), moved: make([]bool, len(base)), ranks: make([]*rank, len(n))}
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
				labels[i] += "\n" + head(n[p].key, 80)
			}
		}
	}
	return labels
}

func (s *side) matchEqual(base note) {
	work := budget(16 << 20)
	pairs := diff(base.keys(), s.keys(), &work)
	slide(pairs, base, func(p *pair) *int { return &p.i })
	slide(pairs, s.note, func(p *pair) *int { return &p.j })
	s.linkFree(pairs)
}

// slide shifts each unmatched run of n that could as well stand earlier, so
// that it starts where a block does. Without it, an entry put above one with
// the same heading would read as a body followed by a heading.
func slide(pairs []pair, n note, index func(*pair) *int) {
	for k := range len(pairs) - 1 {
		from, to := *index(&pairs[k])+1, *index(&pairs[k+1])
		best := 0
		for by := 1; by <= min(k+1, to-from) && *index(&pairs[k+1-by]) == from-by && n[from-by].key == n[to-by].key; by++ {
			if n.depth(from-by) < n.depth(from-best) {
				best = by
			}
		}
		for by := range best {
			*index(&pairs[k-by]) += to - from
		}
	}
}

// unmatched lists the lines in a range that links leads nowhere.
func unmatched(links []int, from, to int) (at []int) {
	for i := from; i < to; i++ {
		if links[i] == none {
			at = append(at, i)
		}
	}
	return at
}

// changes counts the lines that s added, edited or deleted.
func (s *side) changes(base note) int {
	count := len(s.note)
	for i, j := range s.fate {
		if j == none {
			count++
		} else if s.note[j].text == base[i].text && s.note[j].space == base[i].space {
			count--
		}
	}
	return count
}
