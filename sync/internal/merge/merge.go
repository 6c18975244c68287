// Package merge combines two edits of one note. It is pure: bytes in, bytes out.
//
// Every line gets an identity. Lines of the base are followed through each
// side's edits and moves (align.go), and a line that both sides added in the
// same place is one line (identity.go). What each line says (settle.go) and
// where it stands (weave.go) are then decided apart. Last, the result is read
// back and held against the three versions (verify.go), so that a wrong guess
// on the way ends as a refusal and not as a wrong note.
package merge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// Declined says why two edits could not be combined safely.
type Declined struct {
	Reason string
	Line   int // of the base, from 1; 0 when no line of the base is the cause
}

func (d *Declined) Error() string {
	if d.Line == 0 {
		return d.Reason
	}
	return fmt.Sprintf("%s (line %d of the original)", d.Reason, d.Line)
}

const (
	notText       = "the note is not UTF-8 text"
	tooLong       = "the note has more than 100,000 lines"
	sameWords     = "both sides changed the same words"
	sameFence     = "both sides changed the same code block"
	sameKey       = "both sides gave the same key different values"
	sameSection   = "both sides wrote the same new passage differently"
	deletedEdited = "one side deleted what the other changed"
	movedApart    = "both sides moved the same lines differently"
	addedApart    = "both sides added the same line in different places"
	createdApart  = "both sides created the note, with different text"
	lostPlace     = "one side added text to a part that the other removed or rearranged"
	lostColumns   = "one side changed a table's columns and the other its rows"
	unclearCopy   = "the sides changed different copies of a repeated line"
	brokenSyntax  = "the two changes together would break the note's syntax"
)

// A Strength says how much a merge may take upon itself.
type Strength uint8

const (
	// Loose is for a result that somebody asked for and can look at.
	Loose Strength = iota
	// Strict writes no line that neither side wrote, list numbers aside.
	Strict
)

// Merge returns base with the changes of both ours and theirs, or a *Declined.
// Swapping ours and theirs changes nothing, and a side that already has all of
// the other's changes is returned as it is.
func (strength Strength) Merge(base, ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return ours, nil
	case bytes.Equal(base, ours):
		return theirs, nil
	case !isText(base) || !isText(ours) || !isText(theirs):
		return nil, &Declined{Reason: notText}
	case max(lineCount(base), lineCount(ours), lineCount(theirs)) > mostLines:
		return nil, &Declined{Reason: tooLong}
	}
	if bytes.Compare(ours, theirs) > 0 {
		ours, theirs = theirs, ours
	}
	merged, declined := mergeText(strength, string(base), string(ours), string(theirs))
	if declined != nil {
		return nil, declined
	}
	if json.Valid(ours) && json.Valid(theirs) && !json.Valid([]byte(merged)) {
		return nil, &Declined{Reason: brokenSyntax}
	}
	return []byte(merged), nil
}

const mostLines = 100_000

func lineCount(b []byte) int { return bytes.Count(b, []byte("\n")) }

func isText(b []byte) bool {
	return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0
}

// A merger holds one merge. Side a changed at least as much as b, and has its
// way where either would do: that is what returns a side that has everything.
type merger struct {
	strength Strength
	base     note
	a, b     *side
	settled  []*line // by line of the base; nil when it is gone
}

func mergeText(strength Strength, base, ours, theirs string) (string, *Declined) {
	f := mergeFormats(base, ours, theirs)
	o, x, y := parse(f.strip(base)), parse(f.strip(ours)), parse(f.strip(theirs))
	settleStamp(o, x, y)
	m := &merger{strength: strength, base: o, a: align(o, x, y), b: align(o, y, x)}
	if m.b.changes(o) > m.a.changes(o) {
		m.a, m.b = m.b, m.a
	}
	m.identify()
	if d := m.settle(); d != nil {
		return "", d
	}
	if d := m.checkRewrites(); d != nil {
		return "", d
	}
	if m.covers() {
		return f.apply(m.a.String()), nil
	}
	if d := cmp.Or(m.checkAdditions(), m.checkMoves()); d != nil {
		return "", d
	}
	merged := m.respace(m.weave())
	return f.apply(merged.String()), m.verify(merged)
}

// decline blames the line with the given identity, if the base has it.
func (m *merger) decline(reason string, at id) *Declined {
	if !m.inBase(at) {
		return &Declined{Reason: reason}
	}
	return &Declined{Reason: reason, Line: m.base[at].number}
}

func (m *merger) inBase(i id) bool { return i >= 0 && int(i) < len(m.base) }

// bothWays yields each side with its opposite.
func (m *merger) bothWays(yield func(s, other *side) bool) {
	_ = yield(m.a, m.b) && yield(m.b, m.a)
}

// pick returns the value that differs from base, and a when both do.
func pick[T comparable](base, a, b T) T {
	if a == base {
		return b
	}
	return a
}
