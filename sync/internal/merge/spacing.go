package merge

// respace gives each merged line the blank lines that belong between it and the line now above it.
// They come from a side where the two lines meet, if there is one.
func (m *merger) respace() {
	for k := range m.out.note {
		above, below := m.out.idAt(k-1), &m.out.note[k]
		ours, inA := m.spaceIn(&m.a.version, above, below.id)
		theirs, inB := m.spaceIn(&m.b.version, above, below.id)
		switch old, _ := m.spaceIn(&m.base, above, below.id); {
		case inA && inB:
			below.space = pick(old, ours, theirs)
		case inA || inB || above == none:
			below.space = ours + theirs // which is empty where they do not meet
		case below.kind != end:
			below.space = m.spaceByExample(m.out.line(above), below)
		}
	}
}

// spaceIn returns the widest space between two lines, if only deleted lines part them in v.
// The space at either end of the note does not grow in that way.
func (m *merger) spaceIn(v *version, above, below id) (space string, meet bool) {
	from := 0
	if v.has(above) {
		from = v.at[above] + 1
	} else if above != none {
		return "", false
	}
	for _, l := range v.note[from:] {
		switch space = wider(space, l.space); {
		case !m.out.has(l.id):
		case l.id != below:
			return "", false
		case l.kind == end:
			return l.space, true
		case above == none:
			return v.note[0].space, true
		default:
			return space, true
		}
	}
	return "", false
}

// spaceByExample spaces two lines that meet for the first time as each was spaced
// from a neighbour like the other. With no such example, two items make one list,
// and so do the first lines of a bare log.
func (m *merger) spaceByExample(above, below *line) string {
	over, under := m.a, m.a
	if !over.has(above.id) {
		over = m.b
	}
	if !under.has(below.id) {
		under = m.b
	}
	i, j := over.at[above.id], under.at[below.id]
	after, before := over.note[i+1].space, under.note[j].space
	likeAfter, likeBefore := over.kindAt(i+1) == below.kind, under.kindAt(j-1) == above.kind
	switch {
	case below.kind == row && under.isTableHead(j):
		return wider(after, before)
	case likeAfter && likeBefore && len(after) < len(before), likeAfter && !likeBefore:
		return after
	case likeBefore, below.listed() && below.level < above.level:
		return before
	case below.kind == above.kind && (below.listed() || below.kind == plain && !under.joins[j].setOff && !endsSentence(above.key)):
		return ""
	case below.kind == plain && above.listed() && under.breaksAt(j):
		return wider(before, newlineOf(above.text)) // or it would become part of the item
	}
	return wider(wider(after, before), over.note[i].space)
}

func wider(a, b string) string {
	if len(b) > len(a) {
		return b
	}
	return a
}
