package merge

// verifyParents checks that every line is under the parent that a side gave it,
// and that every row fits its table.
func (m *merger) verifyParents() *Declined {
	for s, other := range m.bothWays {
		for j, l := range s.note {
			if !m.out.has(l.id) {
				continue
			}
			was, now := s.parentOf(l.id), m.out.parentOf(l.id)
			shared := other.has(l.id)
			if was != now && (!shared || other.parentOf(l.id) != now) && !m.meansTheSame(s, was, now) {
				return m.decline(lostPlace, was)
			}
			if !m.out.fitsTable(m.out.at[l.id]) && s.fitsTable(j) && (!shared || other.fitsTable(other.at[l.id])) {
				return m.decline(lostColumns, was)
			}
		}
	}
	return m.verifyMeanings()
}

// meansTheSame reports whether a line loses nothing by having another parent: the
// note gained or lost its title, or a paragraph came between a list and its lead-in.
func (m *merger) meansTheSame(s *side, was, now id) bool {
	if m.out.has(was) && m.out.line(was).kind == plain {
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
		for _, j := range m.written(s, other) {
			l := &s.note[j]
			if m.inBase(l.id) {
				if m.refiled(s, other, l.id) {
					return m.decline(sameLine, l.id)
				}
				continue
			}
			// A title says little about a line in one of its sections.
			for p := l.parent; p != none && !checked[p] && (p == l.parent && l.kind != heading || !s.isTitle(p)); p = s.note[p].parent {
				if at := s.idAt(p); m.out.has(at) && (m.refiled(s, other, at) || m.reworded(s, p)) {
					return m.decline(lostHeading, at)
				}
				checked[p] = true
			}
		}
	}
	return nil
}

// refiled reports whether the other side took a line to a different parent.
func (m *merger) refiled(s, other *side, i id) bool {
	return other.has(i) && m.carried(other, i) && m.out.parentOf(i) != s.parentOf(i)
}

// reworded reports whether line p of s now says something else. A title may grow.
func (m *merger) reworded(s *side, p int) bool {
	was, now := s.note[p].key, m.out.line(s.idAt(p)).key
	if was == now || isRespelling(was, now) {
		return false
	}
	return !s.isTitle(p) || !bagOf(now).includes(bagOf(was))
}
