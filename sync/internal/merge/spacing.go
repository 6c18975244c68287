package merge

// respace undoes what weaving can do to blank lines, which have no identity to
// keep them in place: run two paragraphs together, or widen the gap between.
func (m *merger) respace(woven note) note {
	out := make(note, 0, len(woven))
	for i := 0; i < len(woven); i++ {
		start := i
		i = woven.nextWritten(i-1, +1)
		if i == len(woven) {
			return append(out, woven[start:]...)
		}
		space := woven[start:i]
		narrow, wide := m.a.spaceAbove(woven[i].id), m.b.spaceAbove(woven[i].id)
		if len(narrow) > len(wide) {
			narrow, wide = wide, narrow
		}
		if start > 0 && !m.shared(woven[i].id) && (m.shared(woven[start-1].id) || woven[i].kind == heading) {
			narrow = wide // only one side has the line
		}
		most := max(len(wide), 1)
		if start == 0 {
			most = max(m.a.nextWritten(none, +1), m.b.nextWritten(none, +1))
		} else if len(space) < len(narrow) {
			space = narrow
		}
		out = append(append(out, space[:min(len(space), most)]...), woven[i])
	}
	return out
}

func (s *side) spaceAbove(i id) note {
	if !s.has(i) {
		return nil
	}
	return s.note[s.nextWritten(s.at[i], -1)+1 : s.at[i]]
}
