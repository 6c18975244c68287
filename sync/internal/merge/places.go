package merge

// verifyParents checks that every line is under the parent that a side gave it,
// and that every row fits its table.
func (m *merger) verifyParents() *Declined {
	for s, other := range m.bothWays {
		for j, l := range s.note {
			if !m.out.has(l.id) {
				continue
			}
			was, shared := s.parentOf(l.id), other.has(l.id)
			if !m.keepsParent(s, l.id) && (!shared || other.parentOf(l.id) != m.out.parentOf(l.id)) {
				return m.decline(lostPlace, was)
			}
			if !m.out.fitsTable(m.out.at[l.id]) && s.fitsTable(j) && (!shared || other.fitsTable(other.at[l.id])) {
				return m.decline(lostColumns, was)
			}
		}
	}
	return m.verifyMeanings()
}

// keepsParent reports whether a line is under what s put it under. It loses nothing if the
// note gained or lost its title, or a paragraph came between a list and its lead-in.
func (m *merger) keepsParent(s *side, i id) bool {
	was, now := s.parentOf(i), m.out.parentOf(i)
	if was == now {
		return true
	}
	if m.out.has(was) && m.out.line(was).leadsIn() {
		return m.out.parentOf(was) == now
	}
	return (was == none || s.isTitle(s.at[was])) && (now == none || m.out.isTitle(m.out.at[now]))
}

// verifyMeanings is for the strict merge. A task added under "Doing" must not turn
// up under "Done", so what an addition is under must still say the same and be in
// the same place. Likewise, an edit does not follow its line to another section.
func (m *merger) verifyMeanings() *Declined {
	if m.strength != Strict {
		return nil
	}
	for s, other := range m.bothWays {
		checked := map[int]bool{}
		for _, j := range s.written {
			l := &s.note[j]
			if m.inBase(l.id) {
				if !m.keepsParent(s, l.id) && m.carried(other, l.id) {
					return m.decline(sameLine, l.id)
				}
				continue
			}
			// A title says little about a line in one of its sections.
			for p := l.parent; p != none && !checked[p] && (p == l.parent && l.kind != heading || !s.isTitle(p)); p = s.note[p].parent {
				if at := s.idAt(p); m.out.has(at) && (!m.keepsParent(s, at) || m.reworded(s, p)) {
					return m.decline(lostHeading, at)
				}
				checked[p] = true
			}
		}
	}
	return nil
}

// reworded reports whether line p of s now says something else. A title may grow.
func (m *merger) reworded(s *side, p int) bool {
	was, now := s.note[p].key, m.out.line(s.idAt(p)).key
	if was == now || isRespelling(was, now) {
		return false
	}
	return !s.isTitle(p) || !bagOf(now).includes(bagOf(was))
}
