package note

import "strings"

// WithLF returns text with LF in place of each CRLF.
func WithLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// A Place is where a passage first stands in a Text's String.
type Place struct {
	Start, End int
	Repeated   bool
}

// Find looks for a passage as it is, and then with CRLF taken for LF, since a note that mixes them shows both.
func (t Text) Find(passage string) (Place, bool) {
	if p, found := placeIn(t.String, passage); found {
		return p, true
	}
	p, found := placeIn(WithLF(t.String), WithLF(passage))
	return Place{t.countingCRs(p.Start), t.countingCRs(p.End), p.Repeated}, found
}

func placeIn(text, passage string) (Place, bool) {
	first := strings.Index(text, passage)
	if first < 0 {
		return Place{}, false
	}
	return Place{first, first + len(passage), first != strings.LastIndex(text, passage)}, true
}

// countingCRs turns an offset in WithLF(t.String) into the same one in t.String.
func (t Text) countingCRs(offset int) (at int) {
	for range offset {
		if strings.HasPrefix(t.String[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}
