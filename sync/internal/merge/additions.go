package merge

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// checkCreation lets two new notes merge when they start alike or are bare
// lists or logs. Anything else is two notes with one name.
func (m *merger) checkCreation() *Declined {
	if len(m.base.note) > 1 || len(m.a.own) == 0 || len(m.b.own) == 0 {
		return nil
	}
	a, b := m.a.body(), m.b.body()
	if len(a) == 0 || len(b) == 0 || a[0].id == b[0].id || a.isBare() && b.isBare() {
		return nil
	}
	return m.decline(createdApart, none)
}

// titledLike gives a bare list the title of another, so that two new lists start alike.
func (n note) titledLike(other note) note {
	if other.isTitle(0) && other.body()[1:].isBare() && n[:len(n)-1].isBare() {
		return parse(other[:1].String() + other[1].space + n.String())
	}
	return n
}

func (n note) body() note { return n[n.bodyStart() : len(n)-1] }

func (n note) isBare() bool {
	return !slices.ContainsFunc(n, func(l line) bool { return l.kind != plain && !l.listed() })
}

// checkDrafts finds a section or paragraph that both sides added, in which
// each has prose or code of its own: two drafts, rather than two additions.
func (m *merger) checkDrafts() *Declined {
	a, b := m.a.extended(m.b), m.b.extended(m.a)
	for parent, prose := range a {
		if alsoProse, ok := b[parent]; ok && (prose || alsoProse) {
			return m.decline(sameSection, none)
		}
	}
	return nil
}

// extended returns the lines added by both sides that s has lines of its own
// under, and for each whether any of those is more than an item, a key or a log line.
func (s *side) extended(other *side) map[id]bool {
	prose := map[id]bool{}
	for _, j := range s.own {
		l := &s.note[j]
		for _, p := range []int{l.parent, s.joins[j].opener} {
			if p != none && s.origin[p] == none && other.has(s.idAt(p)) {
				prose[s.idAt(p)] = prose[s.idAt(p)] || l.kind == plain && !l.isLogLine() || l.kind == codeBlock || l.kind == step
			}
		}
	}
	return prose
}

// checkSeams looks at each line break inside a sentence of the base. Where the
// lines were rewrapped, there is no place for text that was put at the break.
// And to the strict merge, changes on either side of it are changes to one line.
func (m *merger) checkSeams() *Declined {
	for i := 1; i < len(m.base.note); i++ {
		above, below := id(i-1), id(i)
		for s, other := range m.bothWays {
			changedAbove, changedBelow := m.touched(other, above), m.touched(other, below)
			if !changedAbove && !changedBelow || m.base.breaksAt(i) || m.base.note[i].kind != plain {
				continue
			}
			inserted := s.has(above) && s.has(below) && s.isOwn(s.at[above]+1, other) && s.at[below] > s.at[above]
			if inserted && other.rewraps(m.base.line(above), m.base.line(below)) {
				return m.decline(lostPlace, above)
			}
			apart := inserted || m.touched(s, above) && !m.touched(s, below) && !changedAbove
			if m.strength == Strict && apart && m.base.wrapsAt(i) {
				return m.decline(sameSentence, above)
			}
		}
	}
	return nil
}

func (m *merger) touched(s *side, i id) bool { return !s.has(i) || m.edited(s, i) }

// wrapsAt reports whether line i carries on a sentence from the line above.
func (n note) wrapsAt(i int) bool {
	above, below := &n[i-1], &n[i]
	first, _ := utf8.DecodeRuneInString(below.opening())
	return unicode.IsLower(first) && bagOf(above.key).isTelling() && !endsSentence(above.key) &&
		(above.labelled() == "" || below.labelled() == "")
}

// rewraps reports whether s changed the words on both sides of a line break.
func (s *side) rewraps(above, below *line) bool {
	last := above.key[strings.LastIndexAny(above.key, " \t")+1:]
	first, _, _ := strings.Cut(strings.TrimSpace(below.key), " ")
	return !strings.HasSuffix(s.says(above.id), last) && !strings.HasPrefix(s.says(below.id), first)
}

func (s *side) says(i id) string {
	if !s.has(i) {
		return ""
	}
	return strings.TrimSpace(s.line(i).key)
}
