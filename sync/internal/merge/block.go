package merge

// A block is a stretch of what only one side added, which nothing may come between.
type block struct {
	*side
	from, to int
	replaces bool // it stands for the lines above it, or for the end of one
	prefaces bool // it was the start of the line below it
}

func (b block) first() *line { return &b.note[b.from] }

// joinsBlock reports whether line i carries on the block that line from opens. A
// block ends where the text steps further out, but a paragraph stays with the item above it.
func (n note) joinsBlock(from, i int) bool {
	remark := n[from].isItem() && n[from].level == 0 && n.depth(i) == paragraphDepth && n[i].kind != field
	return n.depth(i) >= n.depth(from) || n[i].parent >= from || remark
}

// blockEnd returns the first line that is not in the block which line from opens, or limit.
func (n note) blockEnd(from, limit int) int {
	to := from + 1
	for to < limit && n.joinsBlock(from, to) {
		to++
	}
	return to
}

// splitOff reports whether a block has words that its side took out of line j.
func (m *merger) splitOff(b block, j int) bool {
	i := b.idAt(j)
	if !m.edited(b.side, i) || b.first().kind == heading {
		return false
	}
	was, now := bagOf(m.base.line(i).key), b.note[j].key
	return was.overlap(bagOf(now+"\n"+b.note[b.from:b.to].String())) > was.overlap(bagOf(now))
}

// introduces reports whether a block ends with a heading or a lead-in for the line below it.
func (b block) introduces() bool {
	l := &b.note[b.to-1]
	return b.origin[b.to] != none && (l.last >= b.to || l.leadsIn() && b.depth(b.to) >= paragraphDepth)
}

// leadsOn reports whether a block belongs with the line below it.
func (b block) leadsOn() bool {
	return b.introduces() || b.breaksAt(b.from) && !b.breaksAt(b.to)
}

// endsList reports whether a block starts with an item and finishes with something further out.
func (b block) endsList() bool {
	last := &b.note[b.to-1]
	return b.first().isItem() && !last.isItem() && last.level == 0 && last.parent < b.from
}
