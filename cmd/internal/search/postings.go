package search

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

// A number is a note's place in the index. A note gets a new one whenever it changes.
type number uint32

// A use says how one note uses one word: how often in its text, and whether in its path or its head.
type use uint32

const (
	inPath use = 1 << iota
	inHead     // the title or the description
	once       // is added for each time in the text
)

func (u use) count() int { return int(u / once) }

// with combines two uses by one note.
func (u use) with(other use) use { return (u/once+other/once)*once | (u|other)%once }

// postings are the notes that use a word, in order. Each takes about two bytes.
type postings struct {
	encoded []byte
	last    number
}

func (p *postings) add(n number, u use) {
	p.encoded = binary.AppendUvarint(binary.AppendUvarint(p.encoded, uint64(n-p.last)), uint64(u))
	p.last = n
}

func (p *postings) all() iter.Seq2[number, use] {
	return func(yield func(number, use) bool) {
		var n number
		for rest := p.encoded; len(rest) > 0; {
			gap, first := binary.Uvarint(rest)
			u, second := binary.Uvarint(rest[first:])
			n, rest = n+number(gap), rest[first+second:]
			if !yield(n, use(u)) {
				return
			}
		}
	}
}

// A vocabulary has the postings of each word that has been met.
type vocabulary struct {
	words map[string]*postings
	stems map[string][]*postings // of the words that share one
}

func newVocabulary() vocabulary { return vocabulary{map[string]*postings{}, map[string][]*postings{}} }

func (v vocabulary) learn(word []byte) *postings {
	p := v.words[string(word)]
	if p == nil {
		w := string(word)
		s := stem(w)
		p = &postings{}
		v.words[w], v.stems[s] = p, append(v.stems[s], p)
	}
	return p
}

// containing returns, for each term that is a fragment, the postings of the other words that it is inside.
func (v vocabulary) containing(terms []term) [][]*postings {
	found := make([][]*postings, len(terms))
	if !slices.ContainsFunc(terms, func(t term) bool { return t.fragment }) {
		return found
	}
	for word, p := range v.words {
		for i := range terms {
			if t := &terms[i]; t.fragment && strings.Contains(word, t.word) && !slices.Contains(v.stems[t.stem], p) {
				found[i] = append(found[i], p)
			}
		}
	}
	return found
}
