package merge

import (
	"cmp"
	"slices"
	"strings"
)

// checkAdditions declines when keeping what both sides added would mislead.
func (m *merger) checkAdditions() *Declined {
	ours, theirs := m.a.own(m.b), m.b.own(m.a)
	return cmp.Or(
		m.checkCreation(ours, theirs),
		m.checkPassages(ours, theirs),
		m.checkDrafts(ours, theirs),
		m.checkPlaces(ours, theirs),
		m.checkSeams(m.a, m.b, ours),
		m.checkSeams(m.b, m.a, theirs),
	)
}

// checkCreation lets two new notes merge when they start alike or are bare
// lists or logs. Anything else is two notes with one name.
func (m *merger) checkCreation(ours, theirs []int) *Declined {
	if m.base.nextWritten(none, +1) < len(m.base) || len(ours) == 0 || len(theirs) == 0 {
		return nil
	}
	a, b := m.a.body(), m.b.body()
	if len(a) == 0 || len(b) == 0 || a[0].id == b[0].id || a.isBare() && b.isBare() {
		return nil
	}
	return m.decline(createdApart, none)
}

func (n note) body() note {
	end := none
	if n.kindAt(0) == edge {
		end = len(n.frontMatter()) + 1
	}
	return n[n.nextWritten(end, +1):]
}

func (n note) isBare() bool {
	return !slices.ContainsFunc(n, func(l line) bool { return l.kind != plain && !l.listed() })
}

// checkPassages finds a section or paragraph that both sides added, in which
// each has prose or code of its own: two drafts, rather than two additions.
func (m *merger) checkPassages(ours, theirs []int) *Declined {
	a, b := m.a.passages(m.b, ours), m.b.passages(m.a, theirs)
	for passage, prose := range a {
		if alsoProse, ok := b[passage]; ok && (prose || alsoProse) {
			return m.decline(sameSection, none)
		}
	}
	return nil
}

// passages returns the lines added by both sides that the given lines come
// under, and for each whether any of those is more than an item or a key.
func (s *side) passages(other *side, at []int) map[id]bool {
	prose := map[id]bool{}
	for _, j := range at {
		l := &s.note[j]
		for _, p := range []int{l.parent, s.joins[j].opener} {
			if p != none && s.origin[p] == none && other.has(s.idAt(p)) {
				prose[s.idAt(p)] = prose[s.idAt(p)] || l.kind == plain || l.kind == codeBlock || l.kind == step
			}
		}
	}
	return prose
}

// checkDrafts finds a long paragraph that both sides added in nearly the same
// words, wherever they put it.
func (m *merger) checkDrafts(ours, theirs []int) (d *Declined) {
	a, b := m.a.longParagraphs(ours), m.b.longParagraphs(theirs)
	is, _ := a.written()
	js, _ := b.written()
	work := budget(32 << 20)
	likenesses(a, is, b, js, &work, func(p pair, likeness float64) {
		if likeness >= veryAlike && a[p.i].key != b[p.j].key {
			d = m.decline(sameSection, none)
		}
	})
	return d
}

// longParagraphs returns the long paragraphs among the given lines, each as one
// line. A short one may be like another merely by following a template.
func (s *side) longParagraphs(at []int) (paragraphs note) {
	for k := 0; k < len(at); k++ {
		start := at[k]
		for k+1 < len(at) && at[k+1] == at[k]+1 && !s.breaksAt(at[k+1]) {
			k++
		}
		if s.note[start].kind != plain || !s.addedBlank(start-1) && !s.addedBlank(at[k]+1) {
			continue
		}
		if text := s.note[start : at[k]+1].String(); len(bagOf(text)) >= 25 {
			paragraphs = append(paragraphs, line{key: text, kind: plain})
		}
	}
	return paragraphs
}

// checkPlaces finds a telling line that the sides filed under different
// headings. Keeping both would repeat it, and keeping one would take sides.
// Two new blocks may each have it.
func (m *merger) checkPlaces(ours, theirs []int) *Declined {
	old, filed := m.base.counts(), make(map[string]int, len(ours))
	for _, j := range ours {
		filed[m.a.note[j].key] = j
	}
	for _, j := range theirs {
		l := &m.b.note[j]
		if i, ok := filed[l.key]; ok && old[l.key] == 0 && (m.a.standsAlone(i) || m.b.standsAlone(j)) && l.isTelling() {
			return m.decline(addedApart, m.b.idAt(l.parent))
		}
	}
	return nil
}

// isTelling reports whether two writers are unlikely to both write l by chance.
func (l *line) isTelling() bool { return len(bagOf(l.key)) >= 4 }

func (s *side) standsAlone(j int) bool {
	p := s.note[j].parent
	return s.joins[j].opener == none && (p == none || s.origin[p] != none && s.note[p].kind != bullet)
}

// checkSeams finds text put between two lines that no longer meet there,
// because the other side deleted or rewrapped them. Items need no neighbours.
func (m *merger) checkSeams(s, other *side, own []int) *Declined {
	for k := 0; k < len(own); k++ {
		start := own[k]
		for k+1 < len(own) && own[k+1] == own[k]+1 {
			k++
		}
		above, below := s.idAt(start-1), s.idAt(s.nextWritten(own[k], +1))
		if !m.inBase(above) || !m.inBase(below) || m.base[above].kind != plain {
			continue
		}
		midParagraph := s.kindAt(own[k]+1) == plain
		if !other.has(above) && !other.has(below) || midParagraph && other.rewraps(&m.base[above], &m.base[below]) {
			return m.decline(lostPlace, above)
		}
	}
	return nil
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
	return strings.TrimSpace(s.note[s.at[i]].key)
}
