package merge

import "slices"

// common reports whether both routes pass a line.
func (m *merger) common(i id) bool { return m.inBase(i) || m.a.has(i) && m.b.has(i) }

func (m *merger) movedBy(s *side, i id) bool { return m.inBase(i) && s.moved[i] }

// carried reports whether s moved a line or its parent. A line that only had new text put above it was not.
func (m *merger) carried(s *side, i id) bool { return m.movedBy(s, i) || m.movedBy(s, s.parentOf(i)) }

// commonIn lists the lines that both routes pass, in the order of s.
func (m *merger) commonIn(s *side) []id {
	ids := make([]id, 0, len(s.route))
	for _, at := range s.route {
		if m.common(at.id) {
			ids = append(ids, at.id)
		}
	}
	return ids
}

// order arranges the lines that both routes pass. A line stands where side a
// has it, unless only b moved it.
func (m *merger) order() []id {
	ours, theirs := m.commonIn(m.a), m.commonIn(m.b)
	if slices.Equal(ours, theirs) {
		return ours
	}
	followsB := func(i id) bool { return m.movedBy(m.b, i) && !m.movedBy(m.a, i) }
	following, last := map[id][]id{}, id(none)
	for _, i := range theirs {
		if followsB(i) {
			following[last] = append(following[last], i)
		} else if m.inBase(i) && !m.movedBy(m.a, i) {
			last = i
		}
	}
	order := following[none]
	for _, i := range ours {
		if !followsB(i) {
			order = append(append(order, i), following[i]...)
		}
	}
	return order
}

// orderMatters reports whether line j of n may mean something else in another
// order. Bullets, rows, sections and the lines of a log may differ in order,
// since earlier merges leave them so themselves. They leave paragraphs so too,
// which is why only the strict merge counts those.
func (m *merger) orderMatters(n note, j int) bool {
	return n[j].kind == step || n[j].kind == codeBlock || m.strength == Strict && n.isProse(j)
}

// checkMoves declines when both sides rearranged lines whose order matters, or
// took one line to different parents.
func (m *merger) checkMoves() *Declined {
	if slices.Equal(m.commonIn(m.a), m.commonIn(m.b)) {
		return nil
	}
	for s, other := range m.bothWays {
		rearranged := map[int]bool{}
		for i, l := range m.base.note {
			if other.moved[i] {
				rearranged[l.parent] = true
			}
		}
		for i, l := range m.base.note {
			apart := s.moved[i] && other.moved[i] && s.parentOf(l.id) != other.parentOf(l.id)
			if apart || s.moved[i] && rearranged[l.parent] && m.orderMatters(m.base.note, i) {
				return m.decline(movedApart, l.id)
			}
		}
	}
	return nil
}

// positions returns, by id, where each line stands in a sequence.
func (m *merger) positions(sequence []id) []int {
	at := nones(len(m.base.at))
	for k, i := range sequence {
		at[i] = k
	}
	return at
}
