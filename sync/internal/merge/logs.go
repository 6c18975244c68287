package merge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A rank says where an entry belongs in a log. It is nil for a line that is no entry.
type rank []int64

var (
	headingNumber = regexp.MustCompile(`\d{1,9}(?:\.\d{1,9})*`)
	versionNumber = regexp.MustCompile(`^v?\d{1,9}(?:\.\d{1,9})+`)
)

// rank returns the time of a log line, an item or a heading, or else its version or number.
func (l *line) rank() (r rank) {
	text, number := l.opening(), versionNumber
	if at, ok := findTime(text); ok && (l.listed() || l.isLogLine()) {
		return rank{at.UnixMicro()}
	}
	if l.kind == heading {
		number = headingNumber
	}
	for part := range strings.FieldsFuncSeq(number.FindString(text), func(r rune) bool { return r == '.' || r == 'v' }) {
		value, _ := strconv.ParseInt(part, 10, 64) // the pattern allows only what fits
		r = append(r, value)
	}
	return r
}

// rankAt remembers ranks, which are costly to read.
func (s *side) rankAt(j int) rank {
	if s.ranks[j] == nil {
		s.ranks[j] = new(s.note[j].rank())
	}
	return *s.ranks[j]
}

// isLogLine reports whether l starts with a time, or is a heading that has one.
func (l *line) isLogLine() bool {
	if l.kind == heading {
		return timePattern.MatchString(l.opening())
	}
	return startingTime(l.opening()) != ""
}

// event returns the time of the log entry that line i is part of, or nil.
func (s *side) event(i int) rank {
	const deepest = 8 // bounds the work for lines that are nested absurdly
	for depth := 0; i != none && depth < deepest; i, depth = s.note[i].parent, depth+1 {
		if s.note[i].isLogLine() {
			return s.rankAt(i)
		}
	}
	return nil
}

// differs reports whether two events are both known, and are not the same.
func (r rank) differs(other rank) bool { return r != nil && other != nil && !slices.Equal(r, other) }

// An entry is a ranked line with all that follows it up to the next.
type entry struct {
	block
	rank rank
}

func (b block) entries() (entries []entry) {
	for j := b.from; j < b.to; j = b.note[j].last + 1 {
		if r := b.rankAt(j); r != nil && b.note[j].kind == b.first().kind {
			if len(entries) > 0 {
				entries[len(entries)-1].to = j
			}
			entries = append(entries, entry{block{side: b.side, from: j, to: b.to}, r})
		}
	}
	return entries
}

// trend is positive if the log runs forward around some lines, and negative if it is newest
// first. Where their own entries do not show it, the entries that they are under may.
func (s *side) trend(from, to int) (trend int) {
	const around = 100 // lines, which bounds the work for a note with many additions
	first := &s.note[from]
	var previous rank
	for j := max(0, from-around); j < min(len(s.note), to+around); j++ {
		if l := &s.note[j]; l.parent != first.parent || l.kind != first.kind {
			continue
		}
		if r := s.rankAt(j); r != nil {
			if previous != nil {
				trend += slices.Compare(r, previous)
			}
			previous = r
		}
	}
	if p := first.parent; trend == 0 && p != none && s.note[p].isLogLine() {
		return s.trend(p, s.note[p].last)
	}
	return trend
}

// areOneLog reports whether two blocks are entries of one log. Times outweigh any other claim to come first.
func areOneLog(x, y block, claims int) bool {
	timed := x.first().kind == y.first().kind && x.first().level == y.first().level && x.first().isLogLine() && y.first().isLogLine()
	return (claims == 0 || timed) && x.rankAt(x.from) != nil && y.rankAt(y.from) != nil
}

// interleaveLogs merges the entries of two blocks in the direction that their log
// runs. Entries of equal rank stay with those of their own side.
func interleaveLogs(x, y block) (joined []block) {
	direction := 1
	if x.trend(x.from, x.to)+y.trend(y.from, y.to) < 0 {
		direction = -1
	}
	if compareText(x, y) > 0 {
		x, y = y, x
	}
	for a, b := x.entries(), y.entries(); len(a)+len(b) > 0; a = a[1:] {
		if len(a) == 0 || len(b) > 0 && direction*slices.Compare(a[0].rank, b[0].rank) > 0 {
			a, b = b, a
		}
		joined = append(joined, a[0].block)
	}
	return joined
}
