package merge

import (
	"slices"
	"strings"
)

// An edit replaces the parts from start to end, which are the words of a line or the lines of a code block.
type edit struct {
	start, end int
	with       []string
}

// includes reports whether e is f, or inserts what f does and then more.
func (e edit) includes(f edit) bool {
	if e.start == e.end && len(e.with) > len(f.with) {
		e.with = e.with[:len(f.with)]
	}
	return e.start == f.start && e.end == f.end && slices.Equal(e.with, f.with)
}

func editsOf(base, parts []string) (edits []edit) {
	work := budget(256 * (len(base) + len(parts)))
	for _, s := range spansBetween(diff(base, parts, &work), span{0, len(base), 0, len(parts)}) {
		if s.iEnd-s.i != s.jEnd-s.j {
			edits = append(edits, edit{s.i, s.iEnd, parts[s.j:s.jEnd]})
			continue
		}
		for k := range s.iEnd - s.i {
			edits = append(edits, edit{s.i + k, s.i + k + 1, parts[s.j+k : s.j+k+1]})
		}
	}
	return edits
}

// interleave puts two sides' edits in order, unless there are two of which neither is safely before the other.
func interleave(a, b []edit, before func(x, y edit) bool) (edits []edit, ok bool) {
	for len(a) > 0 && len(b) > 0 {
		switch x, y := a[0], b[0]; {
		case x.includes(y):
			edits, a, b = append(edits, x), a[1:], b[1:]
		case y.includes(x):
			edits, a, b = append(edits, y), a[1:], b[1:]
		case before(x, y):
			edits, a = append(edits, x), a[1:]
		case before(y, x):
			edits, b = append(edits, y), b[1:]
		default:
			return nil, false
		}
	}
	return slices.Concat(edits, a, b), true
}

func apply(base []string, edits []edit) string {
	var out []string
	done := 0
	for _, e := range edits {
		out, done = append(append(out, base[done:e.start]...), e.with...), e.end
	}
	return strings.Join(append(out, base[done:]...), "")
}
