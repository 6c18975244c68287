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
				prose[s.idAt(p)] = prose[s.idAt(p)] || l.kind == plain || l.kind == fence || l.kind == step
			}
		}
	}
	return prose
}

// checkPlaces finds a telling line that the sides filed under different old
// headings. Keeping both would repeat it, and keeping one would take sides.
func (m *merger) checkPlaces(ours, theirs []int) *Declined {
	filed := map[string]bool{}
	for _, j := range ours {
		if m.a.standsAlone(j) {
			filed[m.a.note[j].key] = true
		}
	}
	var old map[string]int
	for _, j := range theirs {
		key := m.b.note[j].key
		if !filed[key] || !m.b.standsAlone(j) || !m.b.note[j].isTelling() {
			continue
		}
		if old == nil {
			old = m.base.counts()
		}
		if old[key] == 0 {
			return m.decline(addedApart, m.b.idAt(m.b.note[j].parent))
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

// checkSeams finds text put between two lines of prose that no longer meet
// there, because the other side deleted or rewrapped them.
func (m *merger) checkSeams(s, other *side, own []int) *Declined {
	for k := 0; k < len(own); k++ {
		above := s.idAt(own[k] - 1)
		for k+1 < len(own) && own[k+1] == own[k]+1 {
			k++
		}
		below := s.idAt(own[k] + 1)
		if !m.inBase(above) || !m.inBase(below) || m.base[above].kind != plain || m.base[below].kind != plain {
			continue
		}
		last, first := strings.Fields(m.base[above].key), strings.Fields(m.base[below].key)
		if len(last) > 0 && len(first) > 0 &&
			!strings.HasSuffix(other.says(above), last[len(last)-1]) && !strings.HasPrefix(other.says(below), first[0]) {
			return m.decline(lostPlace, above)
		}
	}
	return nil
}

func (s *side) says(i id) string {
	if !s.has(i) {
		return ""
	}
	return strings.TrimSpace(s.note[s.at[i]].key)
}
