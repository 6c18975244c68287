package search

import (
	"encoding/binary"
	"iter"
)

// A number is a note's place in the index. A note gets a new one whenever it changes.
type number uint32

// A use says how one note uses one stem: how often in its text, and whether in its path or its head.
type use uint32

const (
	inPath use = 1 << iota
	inHead     // the title or the description
	once       // is added for each time in the text
)

func (u use) count() int { return int(u / once) }

// with combines two uses by one note.
func (u use) with(other use) use { return (u/once+other/once)*once | (u|other)%once }

// postings are the notes that use a stem, in order. Each takes about two bytes.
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

// A vocabulary leads from each word that has been met to the postings of its stem.
type vocabulary struct {
	words map[string]*postings
	stems map[string]*postings
}

func newVocabulary() vocabulary { return vocabulary{map[string]*postings{}, map[string]*postings{}} }

func (v vocabulary) learn(word []byte) *postings {
	if p := v.words[string(word)]; p != nil {
		return p
	}
	w := string(word)
	s := stem(w)
	if v.stems[s] == nil {
		v.stems[s] = &postings{}
	}
	v.words[w] = v.stems[s]
	return v.words[w]
}
