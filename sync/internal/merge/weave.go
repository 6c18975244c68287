package merge

import "slices"

// weave puts the common lines in order, each followed by what the two sides added after it.
func (m *merger) weave() *Declined {
	order := m.order()
	ours, theirs := m.anchor(m.a, m.b, order), m.anchor(m.b, m.a, order)
	for _, i := range slices.Insert(order, 0, none) {
		after := &line{kind: end}
		if i != none {
			m.woven = append(m.woven, i)
			if l := m.commonLine(i); l != nil {
				after, m.out.note = l, append(m.out.note, *l)
			}
		}
		blocks, ok := m.join(after, ours[i], theirs[i])
		if !ok {
			return m.decline(unclearOrder, i)
		}
		for _, b := range blocks {
			for _, l := range b.note[b.from:b.to] {
				m.woven, m.out.note = append(m.woven, l.id), append(m.out.note, l)
			}
		}
	}
	m.out.index(len(m.base.at))
	m.respace()
	return nil
}

// commonLine returns what a line that both routes pass now says, or nil if it is gone.
func (m *merger) commonLine(i id) *line {
	if m.inBase(i) {
		return m.settled[i]
	}
	return m.a.line(i)
}

// anchor groups the blocks that only s added by the common line that they are to follow.
func (m *merger) anchor(s, other *side, order []id) map[id][]block {
	anchored := map[id][]block{}
	p := placer{m: m, s: s, other: other, order: order, place: m.positions(order), passed: make([]bool, len(m.base.at)), work: 4 << 20}
	for k := 0; k < len(s.route); k++ {
		at := s.route[k]
		if m.common(at.id) {
			p.behind, p.passed[at.id] = append(p.behind, at.id), true
			continue
		}
		b := block{side: s, from: at.j, to: at.j + 1}
		for ; !m.common(s.route[k+1].id) && s.joinsBlock(b.from, b.to); k++ {
			b.to++
		}
		b.replaces, b.prefaces = at.replaces || m.splitOff(b, b.from-1), m.splitOff(b, b.to)
		after := p.anchorOf(b)
		anchored[after] = append(anchored[after], b)
	}
	return anchored
}

// A placer finds where one side's blocks go, as it walks that side's route.
type placer struct {
	m        *merger
	s, other *side
	order    []id
	place    []int  // by id: where it is in order
	behind   []id   // the common lines that the walk has passed
	passed   []bool // the same, by id
	work     budget
}

// anchorOf returns the line that a block followed, unless the other side filed
// that elsewhere. If more of what the block followed now comes next under its
// parent, it goes after that too.
func (p *placer) anchorOf(b block) id {
	parent := p.s.idAt(b.first().parent)
	k := len(p.behind) - 1
	for k >= 0 && p.other.excludes(parent, p.behind[k]) && p.m.carried(p.other, p.behind[k]) && p.work.spend(1) {
		k--
	}
	if k < 0 {
		return none
	}
	at := p.place[p.behind[k]]
	for ; !b.replaces && p.work.spend(1); at++ {
		if next := p.order[at+1]; !p.passed[next] || p.s.excludes(parent, next) || p.other.excludes(parent, next) {
			break
		}
	}
	return p.order[at]
}
