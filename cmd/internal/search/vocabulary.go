package search

import (
	"bytes"
	"slices"
)

// A vocabulary has the postings of each word that has been met.
type vocabulary struct {
	words   map[string]*postings
	stems   map[string][]*postings // of the words that share one
	listing []byte                 // the words, each ended by a newline, to look for fragments in
	met     []*postings            // in the note that is being read
}

func newVocabulary() *vocabulary {
	return &vocabulary{words: map[string]*postings{}, stems: map[string][]*postings{}}
}

// meet counts a use of a word by the note that is being read.
func (v *vocabulary) meet(word []byte, u use) {
	p := v.words[string(word)]
	if p == nil {
		p = v.learn(string(word))
	}
	if p.coming == 0 {
		v.met = append(v.met, p)
	}
	p.coming = p.coming.with(u)
}

func (v *vocabulary) learn(word string) *postings {
	p, s := &postings{}, stem(word)
	v.words[word], v.stems[s] = p, append(v.stems[s], p)
	v.listing = append(append(v.listing, word...), '\n')
	return p
}

// post ends the reading of a note, and gives it its number.
func (v *vocabulary) post(n number) {
	for _, p := range v.met {
		p.add(n)
	}
	v.met = v.met[:0]
}

// containing returns the postings of the words that have a term inside them, and another stem.
func (v *vocabulary) containing(t term) (found []*postings) {
	for rest, fragment := v.listing, []byte(t.word); ; {
		at := bytes.Index(rest, fragment)
		if at < 0 {
			return found
		}
		start, end := bytes.LastIndexByte(rest[:at], '\n')+1, at+bytes.IndexByte(rest[at:], '\n')
		if p := v.words[string(rest[start:end])]; !slices.Contains(v.stems[t.stem], p) {
			found = append(found, p)
		}
		rest = rest[end:]
	}
}
