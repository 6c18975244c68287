package search

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"ohmem/cmd/internal/builtin/note"
)

const excerptLength = 200 // characters

// A line is the part of a note that shows why it was found.
type line struct {
	number int // from 1; 0 if only the path matched
	text   string
	score  float64
	fit    fit
}

// A lineScorer scores lines by BM25, as if each were a note.
type lineScorer struct {
	*ranking
	met map[string]meaning
}

// A meaning is the terms that a word of a note stands for.
type meaning struct{ whole, inside termSet }

func (s lineScorer) meaningOf(word []byte) meaning {
	m, ok := s.met[string(word)]
	if ok {
		return m
	}
	w := string(word)
	for i, t := range s.terms {
		if strings.HasPrefix(w, t.stem[:max(1, len(t.stem)-2)]) && stem(w) == t.stem { // stemming is slow, and changes only an ending
			m.whole |= 1 << i
		} else if t.fragment && strings.Contains(w, t.word) {
			m.inside |= 1 << i
		}
	}
	s.met[w] = m
	return m
}

func (s lineScorer) score(text string) (l line) {
	var all meaning
	length := 0
	eachWord(text, func(word []byte, _ bool) {
		m := s.meaningOf(word)
		all, length = meaning{all.whole | m.whole, all.inside | m.inside}, length+1
	})
	for i, t := range s.terms {
		if all.whole.has(i) {
			l.score += t.lineWeight
		} else if all.inside.has(i) {
			l.score += t.lineWeight * fragmentWeight
		}
	}
	l.text, l.score = text, l.score*frequency(1, max(length, int(s.lineLength)), s.lineLength)
	return l
}

// best returns the first of the lines with the highest score, among those that best fit a phrase.
// The line to show is another that matches, if the best says no more than the path beside it.
func (s lineScorer) best(path, text string) (best, shown line) {
	for i, text := range strings.Split(text, "\n") {
		l := s.score(text)
		l.number, l.fit = i+1, s.bestFit(text)
		if l.beats(best) {
			best = l
		}
		if l.beats(shown) && !repeats(text, path) {
			shown = l
		}
	}
	if shown.number == 0 || shown.fit < best.fit {
		return best, best
	}
	return best, shown
}

// repeats reports whether a line is a bare title, all of whose words are in the note's path.
func repeats(line, path string) bool {
	for _, key := range []string{"title:", "name:"} {
		line = strings.TrimPrefix(line, key)
	}
	var named []byte // run together, so that test-driven repeats testdriven.md
	eachWord(path, func(word []byte, isPart bool) {
		if !isPart {
			named = append(named, word...)
		}
	})
	words, known := 0, 0
	eachWord(line, func(word []byte, _ bool) {
		words++
		if bytes.Contains(named, word) {
			known++
		}
	})
	return words > 0 && known == words
}

func (l line) beats(other line) bool {
	return l.fit > other.fit || l.fit == other.fit && l.score > other.score
}

// excerpt is a line as it can be shown. Of a long one it is the part around the rarest word.
func (s lineScorer) excerpt(l line) string {
	if utf8.RuneCountInString(l.text) <= excerptLength {
		return note.Line(l.text, excerptLength)
	}
	characters, from, most := []rune(l.text), 0, 0.0
	for at := 0; at < len(characters); at += excerptLength / 4 {
		// The window is shorter than the excerpt, which so has room for what follows the words.
		if score := s.score(string(characters[at:min(at+excerptLength*3/4, len(characters))])).score; score > most*1.1 {
			from, most = at, score
		}
	}
	if from == 0 {
		return note.Line(l.text, excerptLength)
	}
	return note.Line("…"+string(characters[from:min(from+2*excerptLength, len(characters))]), excerptLength)
}
