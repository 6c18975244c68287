package merge

import (
	"cmp"
	"slices"
)

// join orders the blocks that the two sides put after one line, and keeps each
// side's own order. It reports whether the right order is clear.
func (m *merger) join(after *line, a, b []block) (joined []block, clear bool) {
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		order := compareClaims(after, x, y)
		if order == 0 && m.contest(x, y) {
			return nil, false
		}
		if order == 0 && x.rank(x.from) != nil && y.rank(y.from) != nil {
			joined, a, b = append(joined, interleaveLogs(x, y)...), a[1:], b[1:]
		} else if cmp.Or(order, compareText(x, y)) <= 0 {
			joined, a = append(joined, x), a[1:]
		} else {
			joined, b = append(joined, y), b[1:]
		}
	}
	return slices.Concat(joined, a, b), true
}

// compareClaims says which block has more reason to come first. Front matter and
// a replacement do. Then what carries on an item or a list comes before new
// paragraphs, and those before new sections. What belongs to the line below goes last.
func compareClaims(after *line, x, y block) int {
	first := func(is func(block) bool) int { return count(is(y)) - count(is(x)) }
	return cmp.Or(
		first(func(b block) bool { return b.first().kind == edge }),
		first(func(b block) bool { return b.replaces }),
		y.depth(y.from)-x.depth(x.from),
		first(func(b block) bool { return !b.leadsOn() }),
		first(func(b block) bool { return b.first().space == "" }),
		first(func(b block) bool { return b.first().kind == after.kind }),
		first(func(b block) bool { return b.first().listed() }),
	)
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func compareText(x, y block) int {
	return slices.CompareFunc(x.note[x.from:x.to], y.note[y.from:y.to], func(a, b line) int { return cmp.Compare(a.key, b.key) })
}

// introduces reports whether a block ends with a heading or a lead-in for the line below it.
func (b block) introduces() bool {
	l := &b.note[b.to-1]
	return b.origin[b.to] != none && (l.last >= b.to || l.leadsIn() && b.depth(b.to) >= paragraphDepth)
}

// leadsOn reports whether a block introduces the line below it, or is the start of that line's paragraph or list.
func (b block) leadsOn() bool {
	return b.introduces() || b.breaksAt(b.from) && !b.breaksAt(b.to)
}

// contest reports whether neither of two equal blocks can safely go before the other.
func (m *merger) contest(x, y block) bool {
	return x.introduces() && y.introduces() || m.strength == Strict && x.first().kind == step && y.first().kind == step
}
