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

// A bag is the distinct words of a text, whatever their case, as sorted hashes.
type bag []uint64

// bagOf takes a date, a version or what follows "://" as one word, or any two lines of one day would be alike.
func bagOf(text string) bag {
	const prime = 1099511628211 // of the FNV hash
	words := make(bag, 0, len(text)/5)
	inWord, inAddress := false, false
	for i, r := range text {
		inAddress = inAddress && !unicode.IsSpace(r) || r == '/' && strings.HasSuffix(text[:i], ":/")
		if !isWordRune(r) {
			inWord = inWord && (inAddress || joinsDigits(text, i))
			continue
		}
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) // written without spaces
		if !inWord || alone {
			words = append(words, 0)
		}
		words[len(words)-1], inWord = (words[len(words)-1]^uint64(unicode.ToLower(r)))*prime, !alone
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func joinsDigits(text string, i int) bool {
	isDigit := func(at int) bool { return at < len(text) && '0' <= text[at] && text[at] <= '9' }
	return isDigit(i-1) && isDigit(i+1) && strings.IndexByte("-:./", text[i]) >= 0
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isTelling reports whether two writers are unlikely to both choose these words by chance.
func (a bag) isTelling() bool { return len(a) >= 4 }

func (a bag) overlap(b bag) (common int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			common, a, b = common+1, a[1:], b[1:]
		}
	}
	return common
}

func (a bag) includes(b bag) bool { return a.overlap(b) == len(b) }

// likeness runs from 0, with no word in common, to 1.
func (a bag) likeness(b bag) float64 {
	return float64(2*a.overlap(b)) / float64(max(len(a)+len(b), 1))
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
