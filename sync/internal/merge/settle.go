package merge

// settle decides what each line of the base now says, or that it is gone.
func (m *merger) settle() *Declined {
	m.excuseCopies()
	m.settled = make([]*line, len(m.base))
	for i := range m.base {
		for s, other := range m.bothWays {
			if m.wasTakenAway(i, s, other) {
				return m.decline(deletedEdited, id(i))
			}
		}
		if m.a.fate[i] == none || m.b.fate[i] == none {
			continue
		}
		l, ok := mergeLine(&m.base[i], &m.a.note[m.a.fate[i]], &m.b.note[m.b.fate[i]])
		if !ok || m.strength == Strict && l.key != m.a.note[m.a.fate[i]].key && l.key != m.b.note[m.b.fate[i]].key {
			return m.decline(clash(&m.base[i]), id(i))
		}
		m.settled[i] = l
	}
	return nil
}

// wasTakenAway reports whether s changed line i of the base and other deleted
// it. A line that turns up elsewhere while its parent is gone counts as deleted,
// because it may be a look-alike.
func (m *merger) wasTakenAway(i int, s, other *side) bool {
	if s.fate[i] == none {
		return false
	}
	was := &m.base[i]
	edited := s.note[s.fate[i]].key != was.key
	if other.fate[i] == none {
		return edited || s.moved[i] && s.parentOf(id(i)) != id(was.parent)
	}
	return edited && other.moved[i] && was.parent != none && other.fate[was.parent] == none &&
		s.note[s.fate[i]].key != other.note[other.fate[i]].key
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

func mergeLine(base, a, b *line) (*line, bool) {
	switch {
	case a.key == b.key && a.text == base.text:
		return b, true
	case a.key == b.key, b.key == base.key:
		return a, true
	case a.key == base.key:
		return b, true
	case base.kind == codeBlock:
		return nil, false
	}
	text, ok := mergeEdits(base, a, b)
	merged := *a
	merged.text = text + a.text[len(trimEnd(a.text)):]
	merged.key = parseLine(merged.text).key
	return &merged, ok
}

func mergeEdits(base, a, b *line) (string, bool) {
	o, x, y := trimEnd(base.text), trimEnd(a.text), trimEnd(b.text)
	if was, ours, theirs := cells(o), cells(x), cells(y); base.kind == row && len(was) == len(ours) && len(was) == len(theirs) {
		return mergeCells(was, ours, theirs)
	}
	return mergeWords(o, x, y)
}

// checkRewrites looks at the lines that neither side has any more. If a side
// put text of its own in their stead, that was an edit too great to recognise.
func (m *merger) checkRewrites() *Declined {
	ours, theirs := m.replacements(m.a, m.b), m.replacements(m.b, m.a)
	var gone []int
	for i := range m.base {
		if m.a.fate[i] != none || m.b.fate[i] != none || m.base[i].kind == blank {
			continue
		}
		gone = append(gone, i)
		switch a, b := ours[i], theirs[i]; {
		case a.own && b.own:
			return m.decline(clash(&m.base[i]), id(i))
		case a.own && !b.shared, b.own && !a.shared:
			return m.decline(deletedEdited, id(i))
		}
	}
	return m.checkRewritesElsewhere(gone)
}

// A replacement says what a side added where a line of the base was.
type replacement struct{ own, shared bool }

func (m *merger) replacements(s, other *side) []replacement {
	byLine := make([]replacement, len(m.base))
	for _, g := range s.gaps {
		var r replacement
		for _, j := range s.unmatched(s.origin, g.j, g.jEnd) {
			shared := other.has(s.idAt(j))
			r = replacement{r.own || !shared, r.shared || shared}
		}
		for i := g.i; i < g.iEnd; i++ {
			byLine[i] = r
		}
	}
	return byLine
}

// checkRewritesElsewhere finds a line that one side both edited and moved.
func (m *merger) checkRewritesElsewhere(gone []int) (d *Declined) {
	for s, other := range m.bothWays {
		work := budget(32 << 20)
		likenesses(m.base, gone, s.note, s.own(other), &work, func(p pair, likeness float64) {
			if d == nil && likeness >= veryAlike {
				d = m.decline(deletedEdited, id(p.i))
			}
		})
	}
	return d
}

// own lists the written lines that s added and other did not.
func (s *side) own(other *side) (at []int) {
	for j := range s.note {
		if s.origin[j] == none && s.note[j].kind != blank && !other.has(s.idAt(j)) {
			at = append(at, j)
		}
	}
	return at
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
			switch c := (change{m.base[p.i].key, s.note[p.j].key}); {
			case c.from == c.to:
			case other.fate[p.i] == none:
				removed = append(removed, p)
			case other.note[other.fate[p.i]].key == c.from:
				surviving[c] = true
			}
		}
		for _, p := range removed {
			if was, now := &m.base[p.i], &s.note[p.j]; surviving[change{was.key, now.key}] && was.isTelling() {
				now.key = was.key
			}
		}
	}
}
