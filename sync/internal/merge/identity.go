package merge

import "strings"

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
		return sibling{head(n[p].key, 200), n[i].key}
	}
	return sibling{"", n[i].key}
}

// identify gives every line of every version its id.
func (m *merger) identify() {
	for i := range m.base.note {
		m.base.note[i].id = id(i)
	}
	next := len(m.base.note)
	for s := range m.bothWays {
		s.joins = s.paragraphs(m.base.note)
		for j := range s.note {
			s.note[j].id = id(s.origin[j])
			if s.origin[j] == none {
				s.note[j].id, next = id(next), next+1
			}
		}
	}
	m.uniteTwins()
	m.base.index(next)
	m.a.index(next)
	m.b.index(next)
}

// isOwn reports whether s added line j and other did not.
func (s *side) isOwn(j int, other *side) bool {
	return j != none && s.origin[j] == none && !other.has(s.idAt(j))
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
			if i := s.origin[j]; i != none && other.fate[i] != none {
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
	for _, j := range unmatched(m.a.origin, 0, len(m.a.note)) {
		keys[m.a.note[j].key] = false
	}
	for _, j := range unmatched(m.b.origin, 0, len(m.b.note)) {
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
	if opens := l.kind == plain && (l.space != "" || j == 0) || l.last > j; opens && s.origin[j+1] == none {
		at.before = s.note[j+1].key
	} else {
		at.after = s.idAt(j - 1)
	}
	return at
}

// opensBlock reports whether line j is a fence, or starts a table, a list or a
// paragraph of its own. Such lines are often alike where the blocks are not.
func (s *side) opensBlock(j int) bool {
	l := &s.note[j]
	leads := l.last > j || s.joins[j+1].opener == j
	return l.kind == codeBlock || leads && (l.kind == row || l.kind == plain)
}
