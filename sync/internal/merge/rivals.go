package merge

import (
	"slices"
	"strings"
)

// checkRivals declines when the sides wrote two lines with one name. A name that
// a side itself uses twice is evidently not meant to be unique.
func (m *merger) checkRivals() *Declined {
	ours, theirs := m.a.written, m.b.written
	if len(ours) == 0 || len(theirs) == 0 {
		return nil
	}
	a, b := newNamer(m.a), newNamer(m.b)
	claimed := map[name]int{}
	for _, i := range ours {
		for _, n := range a.namesOf(i) {
			claimed[n] = i
		}
	}
	for _, j := range theirs {
		for _, n := range b.namesOf(j) {
			if i, ok := claimed[n]; ok && m.areRivals(n.sort, i, j) && !a.repeats(n) && !b.repeats(n) {
				return m.decline(n.sort.reason(), m.b.idAt(m.b.note[j].parent))
			}
		}
	}
	return nil
}

// areRivals reports whether line i of side a and line j of side b clash for sharing a name.
func (m *merger) areRivals(sort nameSort, i, j int) bool {
	x, y := &m.a.note[i], &m.b.note[j]
	newBlocks := count(m.a.inNewBlock(i, m.b)) + count(m.b.inNewBlock(j, m.a))
	switch {
	case x.id == y.id:
		return false
	case sort == keyName, sort == numberName:
		return true
	case sort != idName && m.a.event(i).differs(m.b.event(j)):
		return false
	case m.strength == Loose:
		underOldItems := newBlocks == 0 && m.a.kindAt(x.parent) == bullet && m.b.kindAt(y.parent) == bullet
		return sort == lineName && x.key == y.key && newBlocks < 2 && !underOldItems
	}
	// Two new sections may each cite one source, or have the same short part.
	return newBlocks < 2 || sort != linkName && sort != sectionName
}

// inNewBlock reports whether line j is in a section, item or paragraph that only s has.
func (s *side) inNewBlock(j int, other *side) bool {
	return s.isOwn(s.joins[j].opener, other) || s.isOwn(s.note[j].parent, other)
}

func (sort nameSort) reason() string {
	switch sort {
	case keyName:
		return sameKey
	case numberName:
		return lostNumbers
	case gistName:
		return nearCopies
	case lineName, sectionName:
		return addedApart
	}
	return sameName
}

// A namer names the lines of one side. It reads the whole side only if two names clash.
type namer struct {
	*side
	keys map[int][]bool // by a table's header
	uses map[name]int
}

func newNamer(s *side) *namer { return &namer{side: s, keys: map[int][]bool{}} }

func (n *namer) repeats(wanted name) bool {
	if n.uses == nil {
		n.uses = map[name]int{}
		for j := range n.note {
			for _, used := range n.namesOf(j) {
				n.uses[used]++
			}
		}
	}
	return n.uses[wanted] > 1
}

// keyColumns says which columns of a table tell its rows apart, since no two of their cells are equal.
// Past the first that may be chance, so it takes several rows and cells that are more than a number.
func (n *namer) keyColumns(header int) []bool {
	if keys, ok := n.keys[header]; ok {
		return keys
	}
	type cell struct {
		column int
		text   string
	}
	rows := n.note[header+1 : n.note[header].last+1]
	keys, seen := slices.Repeat([]bool{len(rows) > 4}, max(n.note[header].cells, 1)), map[cell]bool{}
	keys[0] = true
	for _, l := range rows {
		for column, text := range cells(l.key)[1:] {
			if column < len(keys) && !l.rule {
				keys[column] = keys[column] && !seen[cell{column, text}] && (column == 0 || strings.Trim(text, digits+".,%") != "")
				seen[cell{column, text}] = true
			}
		}
	}
	n.keys[header] = keys
	return keys
}
