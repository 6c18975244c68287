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
	spot      id     // for the start of a block: the last line of the base above it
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

// identify gives every line of every version its id.
func (m *merger) identify() {
	for i := range m.base {
		m.base[i].id = id(i)
	}
	next := id(len(m.base))
	for s := range m.bothWays {
		s.joins = s.paragraphs(m.base)
		for j := range s.note {
			s.note[j].id = id(s.origin[j])
			if s.origin[j] == none {
				s.note[j].id, next = next, next+1
			}
		}
	}
	m.uniteTwins()
	for s := range m.bothWays {
		s.at = nones(int(next))
		for j := range s.note {
			s.at[s.note[j].id] = j
		}
	}
}

// uniteTwins gives the lines that both sides added one id. It goes from the
// top, because an address holds the ids of earlier lines.
func (m *merger) uniteTwins() {
	candidates := m.addedByBoth()
	recurring, known := m.recurring(candidates), map[address]id{}
	for s, other := range m.bothWays {
		seen, spot := map[address]int{}, id(none)
		for j := range s.note {
			l := &s.note[j]
			if i := s.origin[j]; i != none && l.kind != blank && other.fate[i] != none {
				spot = l.id
			} else if i == none && candidates[l.key] {
				at := s.address(j, recurring[s.sibling(j)])
				if s.opensBlock(j) {
					at.spot = spot
				}
				seen[at]++
				at.nth = seen[at]
				if twin, ok := known[at]; ok {
					l.id = twin
				}
				known[at] = l.id
			}
		}
	}
}

func (m *merger) addedByBoth() map[string]bool {
	keys := map[string]bool{}
	for _, j := range m.a.unmatched(m.a.origin, 0, len(m.a.note)) {
		keys[m.a.note[j].key] = false
	}
	for _, j := range m.b.unmatched(m.b.origin, 0, len(m.b.note)) {
		if _, ok := keys[m.b.note[j].key]; ok {
			keys[m.b.note[j].key] = true
		}
	}
	return keys
}

// recurring finds lines such as "Result: ok", which a side repeats under one
// parent. Two more of them are not the same line merely for being equal.
func (m *merger) recurring(among map[string]bool) map[sibling]bool {
	recurring := map[sibling]bool{}
	for s := range m.bothWays {
		seen := map[sibling]bool{}
		for j := range s.note {
			if name := s.sibling(j); among[name.key] {
				recurring[name] = recurring[name] || seen[name]
				seen[name] = true
			}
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

// opensBlock reports whether line j is a fence, or starts a table, a list or a
// paragraph of its own. Such lines are often alike where the blocks are not.
func (s *side) opensBlock(j int) bool {
	next := s.nextWritten(j, +1)
	leads := next < len(s.note) && (s.note[next].parent == j || s.joins[next].opener == j)
	k := s.note[j].kind
	return k == codeBlock || leads && (k == row || k == plain)
}

// nextWritten returns the nearest line that is not blank, or an index outside n.
func (n note) nextWritten(i, direction int) int {
	for i += direction; i >= 0 && i < len(n) && n[i].kind == blank; {
		i += direction
	}
	return i
}
