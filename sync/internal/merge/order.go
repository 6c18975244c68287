package merge

import "slices"

func (m *merger) shared(i id) bool { return m.a.has(i) && m.b.has(i) }

func (m *merger) movedBy(s *side, i id) bool { return m.inBase(i) && s.moved[i] }

// sharedIn lists the lines that both sides have, in the order of s.
func (m *merger) sharedIn(s *side) []id {
	ids := make([]id, 0, len(s.note))
	for j := range s.note {
		if m.shared(s.note[j].id) {
			ids = append(ids, s.note[j].id)
		}
	}
	return ids
}

// order arranges the lines that both sides have. A line stands where side a
// has it, unless only b moved it.
func (m *merger) order() []id {
	ours, theirs := m.sharedIn(m.a), m.sharedIn(m.b)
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

// checkMoves declines when both sides rearranged lines whose order matters, or
// took one line to different parents. Bullets, rows and the lines and sections
// of a log may differ in order, since earlier merges leave them so themselves.
func (m *merger) checkMoves() *Declined {
	if slices.Equal(m.sharedIn(m.a), m.sharedIn(m.b)) {
		return nil
	}
	for s, other := range m.bothWays {
		rearranged := map[int]bool{}
		for i := range m.base {
			if other.moved[i] {
				rearranged[m.base[i].parent] = true
			}
		}
		for i := range m.base {
			l := &m.base[i]
			unordered := l.kind != step && l.kind != codeBlock
			apart := s.moved[i] && other.moved[i] && s.parentOf(id(i)) != other.parentOf(id(i))
			if apart || s.moved[i] && !unordered && rearranged[l.parent] {
				return m.decline(movedApart, id(i))
			}
		}
	}
	return nil
}
