package merge

// checkRewrites looks at the lines that neither side has any more. If a side
// put text of its own in their stead, that was an edit too great to recognise.
func (m *merger) checkRewrites() *Declined {
	ours, theirs := m.newcomers(m.a, m.b), m.newcomers(m.b, m.a)
	var gone []int
	for i := range m.base.note {
		if m.a.fate[i] != none || m.b.fate[i] != none {
			continue
		}
		gone = append(gone, i)
		switch a, b := ours[i], theirs[i]; {
		case a.own && b.own:
			return m.decline(clash(&m.base.note[i]), id(i))
		case a.own && !b.shared, b.own && !a.shared:
			return m.decline(deletedEdited, id(i))
		}
	}
	return m.checkRewritesElsewhere(gone)
}

// A newcomer says whose lines a side has where a line of the base was.
type newcomer struct{ own, shared bool }

func (m *merger) newcomers(s, other *side) []newcomer {
	byLine := make([]newcomer, len(m.base.note))
	for _, g := range s.gaps {
		var n newcomer
		for _, j := range unmatched(s.origin, g.j, g.jEnd) {
			own := s.isOwn(j, other)
			n = newcomer{n.own || own, n.shared || !own}
		}
		for i := g.i; i < g.iEnd; i++ {
			byLine[i] = n
		}
	}
	return byLine
}

// checkRewritesElsewhere finds a line that one side both edited and moved.
func (m *merger) checkRewritesElsewhere(gone []int) (d *Declined) {
	for s := range m.bothWays {
		work := budget(32 << 20)
		likenesses(m.base.note, gone, s.note, s.own, &work, func(p pair, likeness float64) {
			if d == nil && likeness >= veryAlike {
				d = m.decline(deletedEdited, id(p.i))
			}
		})
	}
	return d
}
