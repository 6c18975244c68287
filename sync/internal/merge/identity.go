package merge

import "strings"

// An id is a line's identity in all versions: its index for a line of the
// base, and a greater number for an added line.
type id int

// An address says what an added line is and where. Lines that the two sides
// added at one address are one line.
type address struct {
	key       string
	parent    id
	paragraph id
	after     id     // for a line that means little without the one before it
	before    string // for a line that means little without the one after it
	nth       int
}

// A sibling is a line's text under its parent's text.
type sibling struct{ parent, key string }

func (n note) sibling(i int) sibling {
	if p := n[i].parent; p != none {
		return sibling{n[p].key[:min(len(n[p].key), 200)], n[i].key}
	}
	return sibling{"", n[i].key}
}

func (s *side) idAt(j int) id {
	if j < 0 || j >= len(s.note) {
		return none
	}
	return s.note[j].id
}

func (s *side) has(i id) bool { return i != none && s.at[i] != none }

func (s *side) parentOf(i id) id { return s.idAt(s.note[s.at[i]].parent) }

// identify gives every line of both sides its id.
func (m *merger) identify() {
	for i := range m.base {
		m.base[i].id = id(i)
	}
	recurring := m.recurring()
	known, next := map[address]id{}, id(len(m.base))
	for s := range m.bothWays {
		seen := map[address]int{}
		s.joins = s.paragraphs(m.base)
		for j := range s.note {
			l := &s.note[j]
			if l.id = id(s.origin[j]); l.id != none {
				continue
			}
			l.id, next = next, next+1
			if l.kind == blank {
				continue
			}
			at := s.address(j, recurring[s.sibling(j)])
			seen[at]++
			at.nth = seen[at]
			if twin, ok := known[at]; ok {
				l.id = twin
			}
			known[at] = l.id
		}
	}
	for s := range m.bothWays {
		s.at = nones(int(next))
		for j := range s.note {
			s.at[s.note[j].id] = j
		}
	}
}

// recurring finds lines such as "Result: ok", which a side repeats under one
// parent. Two more of them are not the same line merely for being equal.
func (m *merger) recurring() map[sibling]bool {
	recurring := map[sibling]bool{}
	for s := range m.bothWays {
		seen := make(map[sibling]bool, len(s.note))
		for j := range s.note {
			name := s.sibling(j)
			if seen[name] {
				recurring[name] = true
			}
			seen[name] = true
		}
	}
	return recurring
}

func (s *side) address(j int, recurring bool) address {
	l := &s.note[j]
	at := address{key: l.key, parent: s.idAt(l.parent), paragraph: s.paragraphOf(j), after: none}
	rule := l.kind == plain && !strings.ContainsFunc(l.key, isWordRune)
	if !recurring && !rule {
		return at
	}
	next := s.nextWritten(j, +1)
	opens := s.kindAt(j-1) == blank && l.kind == plain || s.kindAt(next) != blank && s.note[next].parent == j
	if s.kindAt(next) != blank && s.origin[next] == none && opens {
		at.before = s.note[next].key
	} else {
		at.after = s.idAt(s.nextWritten(j, -1))
	}
	return at
}

// nextWritten returns the nearest line that is not blank, or an index outside n.
func (n note) nextWritten(i, direction int) int {
	for i += direction; i >= 0 && i < len(n) && n[i].kind == blank; {
		i += direction
	}
	return i
}

// paragraphs says which paragraph each line joins: one of the base, named by
// its first line there, or a new one that was set off with a blank line, named
// by its opening words. A list or log that merely starts has no name, since
// its first line is chance.
func (s *side) paragraphs(base note) []membership {
	first := make([]int, len(base))
	for i := range base {
		if first[i] = i; !base.breaksAt(i) {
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
	apart := func(k kind) bool { return k == blank || k == heading || k == fence || k == edge }
	return apart(n.kindAt(i)) || apart(n.kindAt(i-1))
}

func (s *side) addedBlank(j int) bool {
	return j >= 0 && j < len(s.note) && s.note[j].kind == blank && s.origin[j] == none
}
