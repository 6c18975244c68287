package merge

// A passage is a line, a paragraph or a section that one side wrote.
type passage struct {
	from, to int
	words    bag
}

// checkCopies declines when the sides wrote nearly the same thing, wherever they
// put it. The loose merge minds only long paragraphs.
func (m *merger) checkCopies() *Declined {
	ours, theirs := m.passagesOf(m.a, m.b), m.passagesOf(m.b, m.a)
	c := comparer{m: m, work: 48 << 20}
	if !c.work.spend(len(ours)*weight(theirs) + len(theirs)*weight(ours)) {
		return m.tooMuchNew()
	}
	for _, x := range ours {
		for _, y := range theirs {
			if m.areNear(x.words, y.words) && !c.excused(x, y) {
				return m.decline(nearCopies, m.a.idAt(m.a.note[x.from].parent))
			}
		}
	}
	return nil
}

func (m *merger) tooMuchNew() *Declined {
	if m.strength == Loose {
		return nil
	}
	return m.decline(tooMuchNew, none)
}

func weight(passages []passage) (words int) {
	for _, p := range passages {
		words += len(p.words)
	}
	return words
}

const longParagraph = 25 // words

// passagesOf returns each telling line that s wrote, and each paragraph and section of several such lines.
func (m *merger) passagesOf(s, other *side) (passages []passage) {
	for _, j := range m.written(s, other) {
		l, to := &s.note[j], j+1
		for opens := l.kind != plain || s.breaksAt(j); opens && s.isOwn(to, other) && s.carriesOn(j, to); {
			to++
		}
		whole := passage{j, to, bagOf(s.note[j:to].String())}
		switch {
		case m.strength == Loose && (l.kind != plain || len(whole.words) < longParagraph || m.inBase(l.id) || s.joins[to-1].old != none):
		case s.isTableHead(j) || l.kind == field || !whole.words.isTelling():
		default:
			passages = append(passages, whole)
			if alone := bagOf(l.key); m.strength == Strict && to > j+1 && alone.isTelling() {
				passages = append(passages, passage{j, j + 1, alone})
			}
		}
	}
	return passages
}

// carriesOn reports whether line i is in the section, or the wrapped item or paragraph, that line j opens.
func (n note) carriesOn(j, i int) bool {
	if n[j].kind == heading {
		return i <= n[j].last
	}
	return n[i].kind == plain && !n.breaksAt(i) && !n[i].isLogLine()
}

// areNear reports whether two texts share too many words for chance, of which long ones need a smaller share.
func (m *merger) areNear(a, b bag) bool {
	shorter, common := min(len(a), len(b)), a.common(b)
	likeness := float64(2*common) / float64(len(a)+len(b))
	if m.strength == Loose {
		return likeness >= veryAlike && likeness < 1
	}
	return likeness >= veryAlike || shorter >= 8 && likeness >= 0.6 || common == shorter && likeness >= alike
}

// A comparer finds innocent reasons for two passages to be alike.
type comparer struct {
	m     *merger
	lines map[*side][]bag
	work  budget
}

// excused reports whether two passages are different events, or edits of old lines,
// or follow a pattern: each is as like another line of its own side.
func (c *comparer) excused(x, y passage) bool {
	a, b := c.m.a, c.m.b
	if !c.work.spend(1 << 10) {
		return false
	}
	if a.origin[x.from] != none && b.origin[y.from] != none || a.event(x.from).differs(b.event(y.from)) {
		return true
	}
	likeness := x.words.likeness(y.words)
	return c.hasKin(a, x, likeness) && c.hasKin(b, y, likeness)
}

func (c *comparer) hasKin(s *side, p passage, likeness float64) bool {
	if c.lines == nil {
		c.lines = map[*side][]bag{}
	}
	for j := len(c.lines[s]); j < len(s.note); j++ {
		c.lines[s] = append(c.lines[s], bagOf(s.note[j].key))
	}
	for j, words := range c.lines[s] {
		if !c.work.spend(len(words) + len(p.words)) {
			return false
		}
		if (j < p.from || j >= p.to) && words.likeness(p.words) >= likeness {
			return true
		}
	}
	return false
}
