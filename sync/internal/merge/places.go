package merge

// verifyOrder walks each side's route, and checks that what the side put
// between two lines is still between them.
func (m *merger) verifyOrder() *Declined {
	place := m.positions(m.woven)
	for s, other := range m.bothWays {
		replaced := other.replaced()
		for k := 1; k < len(s.route); k++ {
			above, below := s.route[k-1], s.route[k]
			switch {
			case above.replaced && below.replaced && place[below.id] != place[above.id]+1:
				return m.decline(lostPlace, above.id) // which part of the new text came before is unknown
			case place[above.id] > place[below.id] && (m.placed(s, below) || m.placed(s, above) && !s.excludes(s.parentOf(above.id), below.id)):
				return m.decline(movedApart, above.id)
			case s.isOwn(below.j, other) && !replaced[above.id] && m.stranded(s, other, above, below):
				return m.decline(lostPlace, above.id)
			}
		}
	}
	return nil
}

func (s *side) replaced() map[id]bool {
	replaced := map[id]bool{}
	for _, at := range s.route {
		if at.replaced {
			replaced[at.id] = true
		}
	}
	return replaced
}

// placed reports whether s added or moved a line whose order matters.
func (m *merger) placed(s *side, at stop) bool {
	return at.j != none && (!m.inBase(at.id) || s.moved[at.id]) && m.orderMatters(s.note, at.j)
}

// stranded reports whether the strict merge would leave an added step or paragraph
// without the one that it followed, which the other side removed or filed elsewhere.
func (m *merger) stranded(s, other *side, above, below stop) bool {
	if m.strength != Strict || above.j == none || !m.inBase(above.id) {
		return false
	}
	gone := !other.has(above.id) || other.excludes(s.parentOf(below.id), above.id)
	return gone && m.orderMatters(s.note, above.j) && m.orderMatters(s.note, below.j)
}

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
		for _, j := range m.written(s, other) {
			l := &s.note[j]
			if m.inBase(l.id) && m.refiled(s, other, l.id) {
				return m.decline(sameLine, l.id)
			}
			if m.inBase(l.id) || s.isOwn(l.parent, other) {
				continue
			}
			for p := l.parent; p != none; p = s.note[p].parent {
				if at := s.idAt(p); m.out.has(at) && (m.refiled(s, other, at) || m.reworded(s, p, j)) {
					return m.decline(lostHeading, at)
				}
			}
		}
	}
	return nil
}

// refiled reports whether the other side took a line to a different parent.
func (m *merger) refiled(s, other *side, i id) bool {
	return other.has(i) && m.carried(other, i) && m.out.parentOf(i) != s.parentOf(i)
}

// reworded reports whether line p of s, which line j is under, now says something
// else. A title may grow, and says little about a line in one of its sections.
func (m *merger) reworded(s *side, p, j int) bool {
	was, now := s.note[p].key, m.out.line(s.idAt(p)).key
	if was == now || fold(was) == fold(now) {
		return false
	}
	words := bagOf(was)
	return !s.isTitle(p) || s.note[j].parent == p && s.note[j].kind != heading && words.common(bagOf(now)) < len(words)
}
