package merge

import (
	"slices"
	"strings"
)

// A passage is a line, a paragraph or a section that one side wrote.
type passage struct {
	from, to int
	words    bag
	target   string // of its first link, if it is an item or a row
}

func (n note) passage(from, to int) passage {
	return passage{from, to, bagOf(n[from:to].String()), n[from].target()}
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
			if m.areNear(x, y) && !c.excused(x, y) {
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
	for _, j := range s.written {
		l, to := &s.note[j], j+1
		for opens := l.kind != plain || s.breaksAt(j); opens && s.isOwn(to, other) && s.carriesOn(j, to); {
			to++
		}
		whole := s.passage(j, to)
		switch {
		case m.strength == Loose && (l.kind != plain || len(whole.words) < longParagraph || m.inBase(l.id) || s.joins[to-1].old != none):
		case s.isTableHead(j) || l.kind == field || !whole.words.isTelling():
		default:
			passages = append(passages, whole)
			if m.strength == Strict && to > j+1 && bagOf(l.key).isTelling() {
				passages = append(passages, s.passage(j, j+1))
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

// areNear reports whether two passages share too many words for chance. Long ones
// need a smaller share, and entries of an index for different files a greater.
func (m *merger) areNear(x, y passage) bool {
	shorter, shared := min(len(x.words), len(y.words)), x.words.overlap(y.words)
	likeness := float64(2*shared) / float64(len(x.words)+len(y.words))
	switch {
	case m.strength == Loose:
		return likeness >= veryAlike && likeness < 1
	case x.target != y.target && x.target != "" && y.target != "":
		return likeness >= 0.85 && shorter >= 6
	}
	return likeness >= veryAlike || shorter >= 8 && likeness >= 0.6 || shared == shorter && likeness >= alike
}

// A comparer finds innocent reasons for two passages to be alike.
type comparer struct {
	m     *merger
	lines map[*side][]bag
	work  budget
}

// excused reports whether two passages are different events, or edits of old lines, or
// follow a pattern: a side has another line with all the words that they share. An edited
// line needs that on both sides, or its own old self would do.
func (c *comparer) excused(x, y passage) bool {
	a, b := c.m.a, c.m.b
	if !c.work.spend(1<<10 + len(x.words)*len(y.words)) {
		return false
	}
	edits := count(a.origin[x.from] != none) + count(b.origin[y.from] != none)
	if edits == 2 || a.event(x.from).differs(b.event(y.from)) {
		return true
	}
	shared := a.unnumbered(x)
	if !slices.Equal(shared, b.unnumbered(y)) {
		shared = slices.DeleteFunc(slices.Clone(x.words), func(word uint64) bool { return !y.words.includes(bag{word}) })
	}
	return count(c.hasKin(a, x, shared))+count(c.hasKin(b, y, shared)) > edits
}

// unnumbered returns the words of a passage that have no digit. Numbers are the blanks of a pattern.
func (n note) unnumbered(p passage) bag {
	words := slices.DeleteFunc(strings.Fields(n[p.from:p.to].String()), func(word string) bool { return strings.ContainsAny(word, digits) })
	return bagOf(strings.Join(words, " "))
}

func (c *comparer) hasKin(s *side, p passage, shared bag) bool {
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
		if (j < p.from || j >= p.to) && words.includes(shared) && words.likeness(shared) >= alike {
			return true
		}
	}
	return false
}
