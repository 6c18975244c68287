// Package merge combines two edits of one note. It is pure: bytes in, bytes out.
//
// Every line gets an identity. Lines of the base are followed through each
// side's edits and moves (align.go), and a line that both sides added in the
// same place is one line (identity.go). What each line says (settle.go) and
// where it stands (route.go, weave.go) are then decided apart. Last, the result
// is read back and held against the three versions (verify.go, neighbours.go,
// places.go), and what one side wrote is held against what the other wrote
// (copies.go, rivals.go), so that a wrong guess ends as a refusal and not as a
// wrong note.
package merge

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// A Strength says how much a merge may take upon itself.
type Strength uint8

const (
	// Loose is for a result that somebody asked for and can look at.
	Loose Strength = iota
	// Strict is for a result that nobody will look at. It gives the same text as Loose, or declines.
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
	f := mergeFormats(string(base), string(ours), string(theirs))
	m := newMerger(strength, parse(f.strip(string(base))), parse(f.strip(string(ours))), parse(f.strip(string(theirs))))
	if d := m.run(); d != nil {
		return nil, d
	}
	merged := []byte(f.apply(m.out.String()))
	if json.Valid(ours) && json.Valid(theirs) && !json.Valid(merged) {
		return nil, &Declined{Reason: brokenSyntax}
	}
	return merged, nil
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
	base     version
	a, b     *side
	settled  []*line // by line of the base; nil when it is gone
	woven    []id    // the merged order, with the lines that are gone still in it
	out      version
}

func newMerger(strength Strength, base, ours, theirs note) *merger {
	if len(base) == 1 {
		ours, theirs = ours.titledLike(theirs), theirs.titledLike(ours)
	}
	settleStamps(base, ours, theirs)
	m := &merger{strength: strength, base: version{note: base}, a: align(base, ours, theirs), b: align(base, theirs, ours)}
	if m.b.changes(base) > m.a.changes(base) {
		m.a, m.b = m.b, m.a
	}
	m.identify()
	for s := range m.bothWays {
		s.traceRoute(base)
	}
	m.excuseCopies()
	m.listChanges()
	return m
}

// run takes the steps of a merge, each of which may decline.
func (m *merger) run() *Declined {
	for _, step := range []func() *Declined{
		m.settle, m.checkRewrites, m.checkCreation, m.checkDrafts, m.checkSeams, m.checkMoves,
		m.weave, m.renumber,
		m.readBack, m.verifyCounts, m.verifyGrowth, m.verifyOrder, m.verifyParents, m.checkCopies, m.checkRivals,
	} {
		if d := step(); d != nil {
			return d
		}
	}
	return nil
}

func (m *merger) inBase(i id) bool { return i >= 0 && int(i) < len(m.base.note) }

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
