package merge

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A numbering says how a step counts among the steps under its parent.
type numbering struct {
	previous int  // the step before it in its list, or none
	counts   bool // its number is one more than the previous, or it begins a list that counts
	start    int  // the number that its run of counting steps began with
}

// numberings describes the steps of a version, by id.
func (v *version) numberings() map[id]numbering {
	all := map[id]numbering{}
	for j, p := range v.steps {
		l := &v.note[j]
		n, before := numbering{none, true, l.ordinal}, all[v.idAt(p)]
		switch {
		case p == none:
		case l.ordinal == v.note[p].ordinal+1:
			n = numbering{p, true, before.start}
		case v.note[p].last == j-1: // with text between, it would begin another list
			n = numbering{p, false, l.ordinal}
			before.counts = before.counts && before.previous != none
			all[v.idAt(p)] = before
		}
		all[l.id] = n
	}
	return all
}

// steps yields each step with the last one before it in its section or item, or none.
func (n note) steps(yield func(j, previous int) bool) {
	type list struct{ under, level int }
	latest := map[list]int{}
	for j := range n {
		if n[j].kind != step {
			continue
		}
		in := list{n[j].parent, n[j].level}
		if n.kindAt(in.under) == plain {
			in.under = n[in.under].parent
		}
		previous, ok := latest[in]
		if !ok {
			previous = none
		}
		if !yield(j, previous) {
			return
		}
		latest[in] = j
	}
}

// renumber makes a merged list count up wherever the sides' lists did. Any other
// step keeps its number, unless it would then repeat one or go backwards.
func (m *merger) renumber() *Declined {
	m.out.findParents()
	sides := map[*side]map[id]numbering{m.a: m.a.numberings(), m.b: m.b.numberings()}
	for k, p := range m.out.steps {
		l := &m.out.note[k]
		counts, rises, follows, start := true, true, false, l.ordinal
		for s := range m.bothWays {
			if n, ok := sides[s][l.id]; ok {
				counts, follows, start = counts && n.counts, follows || n.previous != none, min(start, n.start)
				rises = rises && n.previous != none && s.note[n.previous].ordinal < s.line(l.id).ordinal
			}
		}
		switch {
		case counts && p != none && (follows || m.out.note[p].last == k-1):
			l.setOrdinal(m.out.note[p].ordinal + 1)
		case counts:
			l.setOrdinal(start)
		case rises && p != none && m.out.note[p].ordinal >= l.ordinal:
			return m.decline(lostNumbers, m.out.idAt(l.parent))
		}
	}
	return m.checkMentions()
}

func (l *line) setOrdinal(ordinal int) {
	if l.kind != step || l.ordinal == ordinal {
		return
	}
	body := strings.TrimLeft(l.text, " \t")
	rest, width := strings.TrimLeft(body, digits), 0
	if body[0] == '0' {
		width = len(body) - len(rest)
	}
	l.ordinal, l.text = ordinal, fmt.Sprintf("%s%0*d%s", l.text[:len(l.text)-len(body)], width, ordinal, rest)
}

var mention = regexp.MustCompile(`(?i)\b(?:step|item|rule|point)s? #?(\d{1,9})(?:(?:[-–]| to | and )(\d{1,9}))?\b`)

// checkMentions declines when a side wrote "step 3", and its step 3 is gone or has another number.
func (m *merger) checkMentions() *Declined {
	for s := range m.bothWays {
		shifted := map[string]bool{}
		for _, l := range s.note {
			if l.kind == step && (!m.out.has(l.id) || m.out.line(l.id).ordinal != l.ordinal) {
				shifted[strconv.Itoa(l.ordinal)] = true
			}
		}
		if len(shifted) == 0 {
			continue
		}
		for _, j := range s.written {
			for _, found := range mention.FindAllStringSubmatch(s.note[j].key, -1) {
				if shifted[found[1]] || shifted[found[2]] {
					return m.decline(lostNumbers, s.idAt(j))
				}
			}
		}
	}
	return nil
}
