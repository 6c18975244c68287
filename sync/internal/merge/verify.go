package merge

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// verify reads the merged text as anyone else would, and declines unless it
// means what its lines meant on their own sides.
func (m *merger) verify(merged note) *Declined {
	read := parse(merged.String())
	sameLine := func(a, b line) bool { return a.text == b.text }
	if !slices.EqualFunc(merged, read, sameLine) ||
		!read.validFrontMatter() && m.a.validFrontMatter() && m.b.validFrontMatter() {
		return m.decline(brokenSyntax, none)
	}
	for i := range read {
		read[i].id = merged[i].id
		if read[i].key != merged[i].key {
			return m.decline(brokenSyntax, read[i].id)
		}
	}
	out := &side{note: read}
	return cmp.Or(m.verifyCounts(read), m.verifyLabels(out), m.verifyPlaces(out))
}

// A tally counts a line or word in each version.
type tally [4]int

const (
	inBase = iota
	inA
	inB
	inMerged
)

// calledFor reports whether the merged count follows from the sides' changes.
// When both added or both removed some, those may or may not be the same ones.
func (t tally) calledFor() bool {
	a, b, got := t[inA]-t[inBase], t[inB]-t[inBase], t[inMerged]-t[inBase]
	switch {
	case a > 0 && b > 0:
		return max(a, b) <= got && got <= a+b
	case a < 0 && b < 0:
		return a+b <= got && got <= min(a, b)
	}
	return got == a+b
}

func (m *merger) verifyCounts(merged note) *Declined {
	counts := make(map[string]tally, len(merged))
	for version, n := range []note{m.base, m.a.note, m.b.note, merged} {
		for i := range n {
			key := n[i].key
			if at := n[i].id; version != inBase && m.mergedByWord(at) {
				key = m.settled[at].key
			}
			t := counts[key]
			t[version]++
			counts[key] = t
		}
	}
	deleted := map[string]int{}
	for i, l := range m.settled {
		if l == nil {
			deleted[m.base[i].key]++
		}
	}
	for _, n := range []note{m.base, m.a.note, m.b.note} {
		for i := range n {
			t := counts[n[i].key]
			lostLastCopy := t[inMerged] == 0 && min(t[inA], t[inB]) > 0 && deleted[n[i].key] == t[inBase]
			if n[i].kind != blank && (!t.calledFor() || lostLastCopy) {
				return m.decline(unclearCopy, n[i].id)
			}
		}
	}
	return nil
}

func (m *merger) mergedByWord(i id) bool {
	if !m.inBase(i) || m.settled[i] == nil {
		return false
	}
	was := m.base[i].key
	return m.a.note[m.a.at[i]].key != was && m.b.note[m.b.at[i]].key != was
}

// verifyLabels finds a key of the front matter, or a name in the first column
// of a table, that is there twice only through the merge. A table may repeat
// dates and numbers, and anything that it repeats already.
func (m *merger) verifyLabels(out *side) *Declined {
	ours, theirs := m.a.repeatedLabels(), m.b.repeatedLabels()
	rows := map[id]int{}
	for i := range m.base {
		rows[id(m.base[i].parent)]++
	}
	repeated := out.repeatedLabels()
	for i := range out.note {
		l := &out.note[i]
		p := out.idAt(l.parent)
		isName := l.kind == row && out.kindAt(l.parent) == row && rows[p] > 2 && !strings.ContainsFunc(l.label, unicode.IsDigit)
		if repeated[p][l.label] && (l.kind == field && !ours[p][l.label] && !theirs[p][l.label] || isName && ours[p] == nil && theirs[p] == nil) {
			return m.decline(sameKey, p)
		}
	}
	return nil
}

// repeatedLabels returns, by parent, the labels that occur more than once.
func (s *side) repeatedLabels() map[id]map[string]bool {
	seen, repeated := map[address]bool{}, map[id]map[string]bool{}
	for j := range s.note {
		at := address{key: s.note[j].label, parent: s.idAt(s.note[j].parent)}
		if at.key == "" {
			continue
		}
		if seen[at] {
			if repeated[at.parent] == nil {
				repeated[at.parent] = map[string]bool{}
			}
			repeated[at.parent][at.key] = true
		}
		seen[at] = true
	}
	return repeated
}

// verifyPlaces checks that every line is under the parent that a side gave it.
// An added line may also follow its old siblings to a new parent.
func (m *merger) verifyPlaces(out *side) *Declined {
	for s, other := range m.bothWays {
		followed := map[[2]id]bool{}
		for i := range out.note {
			if l := &out.note[i]; l.kind != blank && m.inBase(l.id) && s.has(l.id) && !other.moved[l.id] {
				followed[[2]id{s.parentOf(l.id), out.idAt(l.parent)}] = true
			}
		}
		for i := range out.note {
			l := &out.note[i]
			if l.kind == blank || !s.has(l.id) {
				continue
			}
			was, now := s.parentOf(l.id), out.idAt(l.parent)
			switch shared := other.has(l.id); {
			case was != now && shared && other.parentOf(l.id) != now,
				was != now && !shared && !followed[[2]id{was, now}]:
				return m.decline(lostPlace, was)
			case !out.fitsTable(i) && s.fitsTable(s.at[l.id]) && (!shared || other.fitsTable(other.at[l.id])):
				return m.decline(lostColumns, was)
			}
		}
	}
	return nil
}
