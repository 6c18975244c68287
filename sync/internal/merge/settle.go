package merge

// settle decides what each line of the base now says, or that it is gone.
func (m *merger) settle() *Declined {
	m.settled = make([]*line, len(m.base.note))
	for i := range m.base.note {
		was := &m.base.note[i]
		if m.wasTakenAway(i, m.a, m.b) || m.wasTakenAway(i, m.b, m.a) {
			return m.decline(deletedEdited, was.id)
		}
		if !m.a.has(was.id) || !m.b.has(was.id) {
			continue
		}
		a, b := m.a.line(was.id), m.b.line(was.id)
		l, ok := mergeLine(was, a, b)
		if !ok {
			return m.decline(clash(was), was.id)
		}
		if m.strength == Strict && l.kind != codeBlock && l.key != a.key && l.key != b.key {
			return m.decline(sameLine, was.id)
		}
		m.settled[i] = l
	}
	return nil
}

// edited reports whether s has line i of the base, and changed what it says.
func (m *merger) edited(s *side, i id) bool {
	return m.inBase(i) && s.has(i) && s.line(i).key != m.base.note[i].key
}

// listChanges records which lines are each side's own, and which it wrote.
func (m *merger) listChanges() {
	for s, other := range m.bothWays {
		for j, l := range s.note {
			if s.isOwn(j, other) {
				s.own, s.written = append(s.own, j), append(s.written, j)
			} else if m.edited(s, l.id) && other.has(l.id) && other.line(l.id).key != l.key {
				s.written = append(s.written, j)
			}
		}
	}
}

// wasTakenAway reports whether s changed line i of the base and other deleted
// it. A line that turns up elsewhere while its parent is gone counts as deleted,
// because it may be a look-alike.
func (m *merger) wasTakenAway(i int, s, other *side) bool {
	was := &m.base.note[i]
	if !other.has(was.id) {
		return m.edited(s, was.id) || s.moved[i] && s.parentOf(was.id) != id(was.parent)
	}
	return m.edited(s, was.id) && other.moved[i] && was.parent != none && other.fate[was.parent] == none &&
		s.line(was.id).key != other.line(was.id).key
}

func clash(l *line) string {
	switch l.kind {
	case codeBlock:
		return sameFence
	case field:
		return sameKey
	}
	return sameWords
}

// mergeLine merges a step's number apart from its words.
func mergeLine(base, a, b *line) (*line, bool) {
	if base.kind != step || a.kind != step || b.kind != step {
		return mergeText(base, a, b)
	}
	o, x, y := *base, *a, *b
	for _, l := range []*line{&o, &x, &y} {
		l.setOrdinal(pick(base.ordinal, a.ordinal, b.ordinal))
	}
	return mergeText(&o, &x, &y)
}

func mergeText(base, a, b *line) (*line, bool) {
	switch {
	case a.key == b.key && a.text == base.text:
		return b, true
	case a.key == b.key, b.key == base.key:
		return a, true
	case a.key == base.key:
		return b, true
	}
	text, ok := mergeEdits(base, a, b)
	if !ok || trimEnd(text) == "" {
		return nil, false
	}
	merged := *a
	merged.text = text + a.text[len(trimEnd(a.text)):]
	merged.key = parse(merged.text)[0].key
	return &merged, true
}

func mergeEdits(base, a, b *line) (string, bool) {
	o, x, y := trimEnd(base.text), trimEnd(a.text), trimEnd(b.text)
	if base.kind == codeBlock {
		return mergeCode(o, x, y)
	}
	if was, ours, theirs := cells(o), cells(x), cells(y); base.kind == row && len(was) == len(ours) && len(was) == len(theirs) {
		return mergeCells(was, ours, theirs)
	}
	return mergeWords(o, x, y)
}

// excuseCopies handles a note that held a line twice, where one side removed a
// copy and the other made the same edit to both. The edit lives on in the copy
// that stays, so the one that went counts as untouched.
func (m *merger) excuseCopies() {
	type change struct{ from, to string }
	for s, other := range m.bothWays {
		surviving := map[change]bool{}
		var removed []pair
		for _, p := range s.pairs() {
			switch c := (change{m.base.note[p.i].key, s.note[p.j].key}); {
			case c.from == c.to:
			case other.fate[p.i] == none:
				removed = append(removed, p)
			case other.note[other.fate[p.i]].key == c.from:
				surviving[c] = true
			}
		}
		for _, p := range removed {
			if was, now := &m.base.note[p.i], &s.note[p.j]; surviving[change{was.key, now.key}] && bagOf(was.key).isTelling() {
				now.key = was.key
			}
		}
	}
}
