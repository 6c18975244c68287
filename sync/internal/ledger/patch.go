package ledger

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"

	"ohmem/sync/internal/note"
)

// A patch is a text, stored as its differences from another of the same note. That base is always stored
// whole, so reading any text takes two lookups at most.
type patch struct {
	base  note.Hash
	spent int // the size of this patch, and of those on the same base that led up to it
	edits []udiff.Edit
}

func codePatch(p *patch, c *codec) {
	c.fixed(p.base[:])
	number(c, &p.spent)
	list(c, &p.edits, func(e *udiff.Edit, c *codec) {
		number(c, &e.Start)
		number(c, &e.End)
		text(c, &e.New)
	})
}

// next returns the patch that turns p's base into body, and whether it is worth storing. Patches grow as a
// note drifts from its base. Once they add up to the note's size, a new base is the cheaper way on.
func (p patch) next(base, body []byte) (_ patch, worthIt bool) {
	p.edits = differences(base, body)
	if p.spent += len(encode(&p, codePatch)); p.spent >= len(body) {
		return p, false
	}
	again, _ := p.apply(base) // it will be the only copy
	return p, bytes.Equal(again, body)
}

// mostCompared bounds the lines of one comparison, for which every other save waits.
const mostCompared = 80_000

var newline = []byte("\n")

// differences compares by lines, but leaves out the equal ends first: most saves change one place, and
// some notes are one long line.
func differences(from, to []byte) []udiff.Edit {
	start := 0
	for start < min(len(from), len(to)) && from[start] == to[start] {
		start++
	}
	from, to = from[start:], to[start:]
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	if bytes.Count(from, newline)+bytes.Count(to, newline) > mostCompared {
		return []udiff.Edit{{Start: start, End: start + len(from), New: string(to)}}
	}
	edits := udiff.Lines(string(from), string(to))
	for i := range edits {
		edits[i].Start += start
		edits[i].End += start
	}
	return edits
}

func (p patch) apply(base []byte) ([]byte, bool) {
	body, err := udiff.Apply(string(base), p.edits)
	return []byte(body), err == nil
}
