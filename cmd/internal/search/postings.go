package search

import (
	"encoding/binary"
	"iter"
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
	coming  use // by the note that is being read
}

func (p *postings) add(n number) {
	p.encoded = binary.AppendUvarint(binary.AppendUvarint(p.encoded, uint64(n-p.last)), uint64(p.coming))
	p.last, p.coming = n, 0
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
