package lines

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Two writers' lines can differ as little as a line and its edit, and to take the first for the second
// loses a line. So a line counts as edited only on evidence that its editor had it in front of them.

// A Likeness is how many of a line's words an edit must keep, unless it keeps them all.
type Likeness int

const (
	Extended Likeness = math.MaxInt // for a writer that has not opened the note since the line came
	Close    Likeness = 5           // for one that has, and may have thrown the text away
	Loose    Likeness = 4           // for one of which nothing is known
)

// mostWork bounds the words compared for one save. Past it, no more lines count as edited.
const mostWork = 4 << 20

type words []string

// wordsOf splits a line into runs of letters and digits. Scripts without spaces have a word for each sign.
func wordsOf(line string) (w words) {
	start := 0
	for i, r := range line + " " {
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !alone && (unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxASCII && !unicode.IsPunct(r) && !unicode.IsSpace(r)) {
			start = min(start, i)
			continue
		}
		if start < i {
			w = append(w, strings.ToLower(line[start:i]))
		}
		if alone {
			w = append(w, string(r))
		}
		start = len(line)
	}
	return w
}

// shape is a line without its numbers.
func (w words) shape() string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, strings.Join(w, " "))
}

// common counts the words that two lines have in the same order.
func (w words) common(other words) int {
	row := make([]int, len(other)+1)
	for _, word := range w {
		diagonal := 0
		for j, candidate := range other {
			if word == candidate {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], max(diagonal, row[j], row[j+1])
		}
	}
	return row[len(other)]
}

type pair [2]string

func (w words) addPairs(to map[pair]bool) {
	for i := 1; i < len(w); i++ {
		to[pair{w[i-1], w[i]}] = true
	}
}

// A matcher finds the edits of the lines that one change added.
type matcher struct {
	likeness Likeness
	work     int
	known    func() map[pair]bool  // the old text's neighbouring words, which are no evidence
	growth   func() map[string]int // by shape, how many lines the change added less those it removed
}

func newMatcher(c Change, likeness Likeness) *matcher {
	known := func() map[pair]bool {
		pairs := map[pair]bool{}
		for _, line := range c.Old {
			wordsOf(line).addPairs(pairs)
		}
		return pairs
	}
	growth := func() map[string]int {
		count := map[string]int{}
		for step, lines := range map[int]Text{+1: c.New.Without(c.Old), -1: c.Old.Without(c.New)} {
			for _, line := range lines {
				count[wordsOf(line).shape()] += step
			}
		}
		return count
	}
	return &matcher{likeness: likeness, known: sync.OnceValue(known), growth: sync.OnceValue(growth)}
}

// find returns the first candidate that is an edit of a line, or -1.
func (m *matcher) find(was words, candidates []words) int {
	if m.work > mostWork {
		return -1
	}
	return slices.IndexFunc(candidates, func(now words) bool {
		m.work += (len(was) + 1) * (len(now) + 1)
		return m.work <= mostWork && len(was) > 0 && m.edited(was, now)
	})
}

func (m *matcher) edited(was, now words) bool {
	const telling = 4 // so many words do not come together in a longer line by chance
	switch kept := was.common(now); {
	case kept == len(was) && (kept >= telling || 2*kept >= len(now)):
		return true
	case m.likeness == Extended:
		return false
	case was.shape() == now.shape() && m.growth()[was.shape()] <= 0:
		return true // a counter or a date, which the change also only moved on
	case m.likeness == Close && was.shape() == now.shape():
		return false // two entries of a log
	default:
		return kept >= int(m.likeness) && 3*kept >= 2*len(was) && m.novel(was, now) >= 2
	}
}

// novel counts the neighbouring words that two lines share, and that the old text could not have given.
func (m *matcher) novel(was, now words) (n int) {
	before, after := map[pair]bool{}, map[pair]bool{}
	was.addPairs(before)
	now.addPairs(after)
	for p := range before {
		if after[p] && !m.known()[p] {
			n++
		}
	}
	return n
}
