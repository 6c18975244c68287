package merge

// verifyOrder walks each side's route, and checks that what the side put
// between two lines is still between them.
func (m *merger) verifyOrder() *Declined {
	place := m.positions(m.woven)
	for s, other := range m.bothWays {
		n := neighbours{m, s, other, other.replaced(), len(other.own) > 0}
		for k := 1; k < len(s.route); k++ {
			above, below := s.route[k-1], s.route[k]
			switch {
			case above.replaced && below.replaced && place[below.id] != place[above.id]+1:
				return m.decline(lostPlace, above.id) // which part of the new text came before is unknown
			case place[above.id] > place[below.id] && (n.minds(below, above) || !above.replaces && n.minds(above, below)):
				return m.decline(movedApart, above.id)
			case above.j == none || below.j == none || m.inBase(below.id):
			case other.has(below.id) && n.hasTwoLeads(above, below):
				return m.decline(addedApart, none)
			case !other.has(below.id) && n.lostLead(above, below):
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

// neighbours judges what became of the lines on one side's route.
type neighbours struct {
	m             *merger
	s, other      *side
	otherReplaced map[id]bool
	otherAdded    bool
}

// minds reports whether it matters that a line has changed places with its neighbour,
// which it does not if that is under another parent on either side.
func (n neighbours) minds(at, neighbour stop) bool {
	if !n.placed(at) {
		return false
	}
	parent := n.s.parentOf(at.id)
	return !n.s.excludes(parent, neighbour.id) && !n.other.excludes(parent, neighbour.id)
}

// placed reports whether the side chose where a line stands, and that may matter.
// To the strict merge it may for a section that both added, and for any addition
// if the other side added nothing, since its order is then no earlier merge's.
func (n neighbours) placed(at stop) bool {
	if at.j == none || n.m.inBase(at.id) && !n.s.moved[at.id] {
		return false
	}
	if n.m.orderMatters(n.s.note, at.j) {
		return true
	}
	l := &n.s.note[at.j]
	if n.m.strength == Loose || n.m.inBase(l.id) || l.isEntry() {
		return false
	}
	return l.kind == heading && n.other.has(l.id) || !n.otherAdded
}

// isEntry reports whether l is part of a table, an index or a log, and so stands by itself.
func (l *line) isEntry() bool { return l.kind == row || l.isLogLine() || l.target() != "" }

// hasTwoLeads reports whether a line that both added belongs to a different new line on each side,
// as "Rolled back" does after two entries of a log. One copy cannot serve both.
func (n neighbours) hasTwoLeads(above, below stop) bool {
	if !n.s.isOwn(above.j, n.other) || !n.other.isOwn(n.other.at[below.id]-1, n.s) {
		return false
	}
	l := &n.s.note[below.j]
	return n.m.orderMatters(n.s.note, below.j) || l.kind != heading && !l.isLogLine() && n.s.note[above.j].isLogLine()
}

// lostLead reports whether an addition has lost the line that it followed: the other side
// made that an item of another kind or, if nobody will look, took a step or paragraph away.
func (n neighbours) lostLead(above, below stop) bool {
	lead, l := &n.s.note[above.j], &n.s.note[below.j]
	if n.m.out.has(lead.id) && l.isItem() && l.kind == lead.kind && l.level == lead.level {
		if now := n.m.out.line(lead.id); now.isItem() && now.kind != l.kind {
			return true
		}
	}
	gone := n.m.inBase(lead.id) && !n.otherReplaced[lead.id] && (!n.other.has(lead.id) || n.other.excludes(n.s.parentOf(l.id), lead.id))
	return gone && n.m.strength == Strict && n.m.orderMatters(n.s.note, above.j) && n.m.orderMatters(n.s.note, below.j)
}
