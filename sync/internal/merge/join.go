package merge

import (
	"cmp"
	"slices"
)

// join orders the blocks that the two sides put after one line, and keeps each
// side's own order. It reports whether the right order is clear.
func (m *merger) join(after *line, a, b []block) (joined []block, ok bool) {
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		switch order := compareClaims(after, x, y); {
		case m.contest(x, y) || m.contest(y, x):
			return nil, false
		case areOneLog(x, y, order):
			joined, a, b = append(joined, interleaveLogs(x, y)...), a[1:], b[1:]
		case cmp.Or(order, compareText(x, y)) <= 0:
			joined, a = append(joined, x), a[1:]
		default:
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
		first(func(b block) bool { return !b.prefaces }),
		first(func(b block) bool { return !b.leadsOn() }),
		first(func(b block) bool { return !b.endsList() || x.first().kind != y.first().kind }),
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

// contest reports whether neither block can safely go before the other. Both
// introduce the line below, or x turned the end of a list into something else
// while y carries the list on, or both are the next step and nobody will look.
func (m *merger) contest(x, y block) bool {
	if x.replaces != y.replaces {
		carriesOn := y.first().listed() && y.first().space == "" && y.kindAt(y.from-1) == y.first().kind
		return x.replaces && carriesOn && (!x.first().listed() || x.endsList())
	}
	steps := x.first().kind == step && y.first().kind == step
	return x.depth(x.from) == y.depth(y.from) && (x.introduces() && y.introduces() || steps && m.strength == Strict)
}
