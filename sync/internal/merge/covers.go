package merge

import "slices"

// covers reports whether side a is side b with further changes, in which case
// a is the answer and there is nothing to weave.
func (m *merger) covers() bool {
	// "done" under another parent may well be said of another thing.
	unsure := func(j int) bool { return m.b.note[j].kind != row && !m.b.note[j].isTelling() }
	if slices.ContainsFunc(m.b.own(m.a), unsure) {
		return false
	}
	for i := range m.base {
		if m.a.fate[i] != none && m.b.fate[i] == none {
			return false
		}
	}
	var rest []*line
	for j := range m.b.note {
		if l := &m.b.note[j]; !m.inBase(l.id) || m.a.has(l.id) {
			rest = append(rest, l)
		}
	}
	for j := range m.a.note {
		if l := &m.a.note[j]; len(rest) > 0 && m.supersedes(l, rest[0]) {
			rest = rest[1:]
		} else if m.inBase(l.id) && l.kind != blank {
			return false
		}
	}
	return len(rest) == 0
}

// supersedes reports whether a is b, or an edit of a line that b left alone.
func (m *merger) supersedes(a, b *line) bool {
	if a.kind == blank || !m.inBase(a.id) && !m.inBase(b.id) {
		return a.text == b.text
	}
	return a.id == b.id && (a.text == b.text || b.text == m.base[b.id].text)
}
