package merge

import (
	"slices"
	"strings"
	"sync"
)

// readBack parses the merged text as anyone else would, and declines unless it
// has the lines that were woven. The later checks look at what was read.
func (m *merger) readBack() *Declined {
	read := parse(m.out.String())
	same := func(a, b line) bool { return a.text == b.text && a.key == b.key }
	if !slices.EqualFunc(m.out.note, read, same) || !read.validFrontMatter() && m.a.validFrontMatter() && m.b.validFrontMatter() {
		return m.decline(brokenSyntax, none)
	}
	for i := range read {
		read[i].id = m.out.note[i].id
	}
	m.out.note = read
	return nil
}

// verifyCounts catches a line that was lost, doubled or brought back because it
// was taken for its copy. It counts the lines of code blocks too.
func (m *merger) verifyCounts() *Declined {
	versions := []note{m.base.note, m.a.note, m.b.note, m.out.note}
	counts, deleted := make(map[string]tally, len(m.out.note)), map[string]int{}
	for version, n := range versions {
		for _, l := range n {
			if m.untouched(l.id) {
				continue
			}
			if version != inBase && m.edited(m.a, l.id) && m.edited(m.b, l.id) {
				l.key = m.settled[l.id].key
			}
			for part := range strings.SplitSeq(l.key, "\n") {
				t := counts[part]
				t[version]++
				counts[part] = t
				if version == inBase && m.settled[l.id] == nil {
					deleted[part]++
				}
			}
		}
	}
	kept := sync.OnceValue(m.out.counts)
	wrong := func(part string) bool {
		t := counts[part]
		lostLastCopy := t[inMerged] == 0 && min(t[inA], t[inB]) > 0 && deleted[part] == t[inBase] && kept()[part] == 0
		return lostLastCopy || !t.calledFor()
	}
	for _, n := range versions[:inMerged] {
		for _, l := range n {
			if !m.untouched(l.id) && slices.ContainsFunc(strings.Split(l.key, "\n"), wrong) {
				return m.decline(unclearCopy, l.id)
			}
		}
	}
	return nil
}

func (m *merger) untouched(i id) bool { return m.inBase(i) && !m.touched(m.a, i) && !m.touched(m.b, i) }

// verifyGrowth catches lines that were doubled although one side already has all
// of the other's in order, and only put more between them.
func (m *merger) verifyGrowth() *Declined {
	for s, other := range m.bothWays {
		rest := other.note
		for i := 0; i < len(s.note) && len(rest) > 0; i++ {
			for !m.out.has(rest[0].id) {
				rest = rest[1:]
			}
			if s.note[i].key == rest[0].key {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 && len(m.out.note) > len(s.note) {
			return m.decline(addedApart, none)
		}
	}
	return nil
}
