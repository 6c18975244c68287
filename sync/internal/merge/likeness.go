package merge

import (
	"slices"
	"strings"
	"unicode"
)

const (
	alike     = 0.5  // a line in the old one's place is an edit of it
	veryAlike = 0.75 // a line anywhere may be
)

// A bag is the distinct runs of letters and digits in a text, sorted.
type bag []string

func bagOf(text string) bag {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
	slices.Sort(words)
	return slices.Compact(words)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// likeness runs from 0, with no word in common, to 1.
func (a bag) likeness(b bag) float64 {
	common, all := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			common, a, b = common+1, a[1:], b[1:]
		}
	}
	return 2 * float64(common) / float64(max(all, 1))
}

// likenesses compares the lines of from at is with those of to at js, unless
// that would cost too much.
func likenesses(from note, is []int, to note, js []int, work *budget, each func(p pair, likeness float64)) {
	if len(is) == 0 || len(js) == 0 || !work.spend(len(js)*from.size(is)+len(is)*to.size(js)) {
		return
	}
	bags := make([]bag, len(js))
	for k, j := range js {
		bags[k] = bagOf(to[j].key)
	}
	for _, i := range is {
		words := bagOf(from[i].key)
		for k, j := range js {
			each(pair{i, j}, words.likeness(bags[k]))
		}
	}
}

func (n note) size(at []int) (size int) {
	for _, i := range at {
		size += 16 + len(n[i].key)
	}
	return size
}

// unmatched lists the written lines from start to end that links leads nowhere.
func (n note) unmatched(links []int, start, end int) (at []int) {
	for i := start; i < end; i++ {
		if links[i] == none && n[i].kind != blank {
			at = append(at, i)
		}
	}
	return at
}

// A favourite is the best match so far. A tie leaves none.
type favourite struct {
	at    int
	score float64
}

func (f favourite) consider(at int, score float64) favourite {
	switch {
	case score > f.score:
		return favourite{at, score}
	case score == f.score:
		return favourite{none, score}
	}
	return f
}

// matchEdited links an old and a new line when each is the other's favourite.
func (s *side) matchEdited(base, other note, changed []span) {
	work, theirs := budget(32<<20), other.counts()
	for _, c := range changed {
		is, js := base.unmatched(s.fate, c.i, c.iEnd), s.unmatched(s.origin, c.j, c.jEnd)
		ofOld, ofNew := map[int]favourite{}, map[int]favourite{}
		likenesses(base, is, s.note, js, &work, func(p pair, score float64) {
			was, now := &base[p.i], &s.note[p.j]
			if score < alike || !mayBecome(was, now) {
				return
			}
			if theirs[now.key] > 0 && theirs[was.key] > 0 {
				return // the other side has both, so they are two lines
			} else if theirs[now.key] > 0 {
				score++ // the other side made the same edit
			}
			ofOld[p.i], ofNew[p.j] = ofOld[p.i].consider(p.j, score), ofNew[p.j].consider(p.i, score)
		})
		for i, f := range ofOld {
			if f.at != none && ofNew[f.at].at == i {
				s.link(i, f.at)
			}
		}
	}
}

func mayBecome(was, now *line) bool {
	if was.kind == now.kind {
		return was.kind != field || was.label == now.label
	}
	return max(was.kind, now.kind) <= step
}
