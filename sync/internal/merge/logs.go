package merge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A rank says where an entry belongs in a log. It is nil for a line that is no entry.
type rank []int64

var versionNumber = regexp.MustCompile(`\d{1,9}(?:\.\d{1,9})*`)

// rank returns the time of a log line, an item or a heading, or else the number in a heading.
func (n note) rank(i int) (r rank) {
	l := &n[i]
	if at, ok := findTime(l.opening()); ok && (l.listed() || l.isLogLine()) {
		return rank{at.UnixMicro()}
	}
	if l.kind == heading {
		for part := range strings.FieldsFuncSeq(versionNumber.FindString(l.opening()), func(r rune) bool { return r == '.' }) {
			number, _ := strconv.ParseInt(part, 10, 64) // the pattern allows only what fits
			r = append(r, number)
		}
	}
	return r
}

// isLogLine reports whether l starts with a time, or is a heading that has one.
func (l *line) isLogLine() bool {
	if l.kind == heading {
		return timePattern.MatchString(l.opening())
	}
	return leadingTime.MatchString(l.opening())
}

// event returns the time of the log entry that line i is part of, or nil.
func (n note) event(i int) rank {
	for depth := 0; i != none && depth < paragraphDepth; i, depth = n[i].parent, depth+1 {
		if n[i].isLogLine() {
			return n.rank(i)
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
		if r := b.rank(j); r != nil && b.note[j].kind == b.first().kind {
			if len(entries) > 0 {
				entries[len(entries)-1].to = j
			}
			entries = append(entries, entry{block{side: b.side, from: j, to: b.to}, r})
		}
	}
	return entries
}

// trend is positive if the log that a block is part of runs forward around it, and negative if newest first.
func (b block) trend() (trend int) {
	const around = 200 // lines, which bounds the work for a note with many additions
	var previous rank
	for j := max(0, b.from-around); j < min(len(b.note), b.to+around); j++ {
		if l := &b.note[j]; l.parent != b.first().parent || l.kind != b.first().kind {
			continue
		}
		if r := b.rank(j); r != nil {
			if previous != nil {
				trend += slices.Compare(r, previous)
			}
			previous = r
		}
	}
	return trend
}

// interleaveLogs merges the entries of two blocks in the direction that their log
// runs. Entries of equal rank stay with those of their own side.
func interleaveLogs(x, y block) (joined []block) {
	direction := 1
	if x.trend()+y.trend() < 0 {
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
