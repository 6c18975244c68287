package merge

import (
	"cmp"
	"slices"
)

func (n note) cutBlanks() (written, space note) {
	end := n.nextWritten(len(n), -1) + 1
	return n[:end:end], n[end:]
}

func (n note) startsWith(prefix note) bool {
	return len(n) >= len(prefix) && slices.EqualFunc(n[:len(prefix)], prefix, func(a, b line) bool { return a.key == b.key })
}

// A block is a part of a run that nothing may come between.
type block struct {
	lines note // with the blank lines before it
	first *line
	depth int
	space note // the blank lines that end its run
}

// join combines two runs that follow the same line. What carries on that
// line's item or list comes before new paragraphs, and those before new
// sections. Equals go in the order of their text, which for a log is by time.
func join(after *line, a, b note) note {
	if a.startsWith(b) {
		return a
	} else if b.startsWith(a) {
		return b
	}
	for _, run := range [][2]note{{a, b}, {b, a}} {
		if written, space := run[0].cutBlanks(); run[1].nextWritten(none, +1) == len(run[1]) {
			return slices.Concat(written, space, run[1][min(len(space), len(run[1])):])
		}
	}
	blocks := append(blocksOf(after, a), blocksOf(after, b)...)
	slices.SortStableFunc(blocks, func(x, y block) int {
		return cmp.Or(y.is(edge)-x.is(edge), y.depth-x.depth, y.is(after.kind)-x.is(after.kind), cmp.Compare(x.first.key, y.first.key))
	})
	return concatenate(after, blocks)
}

// is counts 1 for a block that starts with a line of kind k.
func (b block) is(k kind) int {
	if b.first.kind == k {
		return 1
	}
	return 0
}

// concatenate keeps blocks of prose apart, and makes one list of two.
func concatenate(after *line, blocks []block) note {
	var out, space note
	for _, next := range blocks {
		sameList := len(out) > 0 && next.first.listed() && next.first.kind == out[len(out)-1].kind
		if sameList && !after.listed() && next.depth == blocks[0].depth {
			next.lines = next.lines[next.lines.nextWritten(none, +1):] // both began the list
		} else if !sameList && next.lines[0].kind != blank {
			out, space = append(out, space...), nil
		}
		out = append(out, next.lines...)
		if len(next.space) > len(space) {
			space = next.space
		}
	}
	return append(out, space...)
}

// blocksOf cuts a run wherever it steps further out than it has yet been.
func blocksOf(after *line, run note) []block {
	written, space := run.cutBlanks()
	n := append(note{*after}, written...)
	var blocks []block
	for start := 1; start < len(n); {
		i := n.nextWritten(start-1, +1)
		if depth := n.depth(i); len(blocks) == 0 || depth < blocks[len(blocks)-1].depth {
			blocks = append(blocks, block{first: &n[i], depth: depth})
		}
		b := &blocks[len(blocks)-1]
		b.lines, start = append(b.lines, n[start:i+1]...), i+1
	}
	blocks[len(blocks)-1].space = space
	return blocks
}

const headingLevels = 6

// depth is least for a line that opens a section, then for one that opens a
// paragraph, and then grows with indentation.
func (n note) depth(i int) int {
	switch l, above := &n[i], n.kindAt(i-1); {
	case l.kind == edge:
		return 0
	case l.kind == heading:
		return l.level
	case l.kind == field:
		return headingLevels + 1 + 2*l.level
	case l.level > 0:
		return headingLevels + 2 + 2*l.level
	case l.listed() && (above != blank || i <= 1), above != blank && above != heading:
		return headingLevels + 2
	}
	return headingLevels + 1
}
