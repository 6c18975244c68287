package merge

// weave writes the shared lines in order, each followed by what the two sides
// added after it.
func (m *merger) weave() note {
	order := m.order()
	previous := make([]id, len(m.a.at))
	last := id(none)
	for _, i := range order {
		previous[i], last = last, i
	}
	spaced := map[id]line{}
	ours, theirs := m.runs(m.a, m.b, previous, spaced), m.runs(m.b, m.a, previous, spaced)
	out := append(make(note, 0, len(m.a.note)), join(&line{}, ours[none], theirs[none])...)
	for _, i := range order {
		if space, ok := spaced[i]; ok && out.kindAt(len(out)-1) != blank {
			out = append(out, space)
		}
		l := &m.a.note[m.a.at[i]]
		if m.inBase(i) {
			l = m.settled[i]
		}
		out = append(append(out, *l), join(l, ours[i], theirs[i])...)
	}
	return out
}

// runs groups what only s added by the shared line it follows. A blank line
// above a line that ends up elsewhere goes with that line, into spaced.
func (m *merger) runs(s, other *side, previous []id, spaced map[id]line) map[id]note {
	runs := map[id]note{}
	last, stayed := id(none), id(none) // stayed is the last that other did not move away
	for j := 0; j < len(s.note); j++ {
		start := j
		var run note
		for ; j < len(s.note) && !m.shared(s.idAt(j)); j++ {
			if s.origin[j] == none || s.setsOff(j, other) && (j > start || s.kindAt(j-1) != blank) {
				run = append(run, s.note[j])
			}
		}
		if written, space := run.cutBlanks(); len(space) > 0 && j < len(s.note) && previous[s.idAt(j)] != last {
			run, spaced[s.idAt(j)] = written, space[0]
		}
		if first := run.nextWritten(none, +1); first < len(run) && !m.movedBy(other, s.idAt(run[first].parent)) {
			runs[stayed] = append(runs[stayed], run...)
		} else if len(run) > 0 {
			runs[last] = append(runs[last], run...)
		}
		last = s.idAt(j)
		if !m.movedBy(other, last) || m.movedBy(s, last) {
			stayed = last
		}
	}
	return runs
}

// setsOff reports whether line j is a blank that an addition of s still needs.
func (s *side) setsOff(j int, other *side) bool {
	return s.note[j].kind == blank && s.kindAt(j+1) != blank && s.origin[j+1] == none && !other.has(s.idAt(j+1))
}
