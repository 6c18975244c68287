// Package merge combines two edits of one note. It is pure: bytes in, bytes out.
package merge

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Declined says why two edits could not be combined safely.
type Declined struct {
	Reason string
	Line   int // of the base, from 1; 0 when no one line is the cause
}

func (d *Declined) Error() string {
	if d.Line == 0 {
		return d.Reason
	}
	return fmt.Sprintf("%s (line %d of the original)", d.Reason, d.Line)
}

// Merge returns base with the changes of both ours and theirs, or a *Declined.
func Merge(base, ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return ours, nil
	case bytes.Equal(base, ours):
		return theirs, nil
	case !utf8.Valid(base) || !utf8.Valid(ours) || !utf8.Valid(theirs):
		return nil, &Declined{Reason: "the note is not UTF-8 text"}
	case !bytes.HasPrefix(ours, base) || !bytes.HasPrefix(theirs, base):
		return nil, &Declined{Reason: "both sides changed the note"}
	}
	if bytes.Compare(ours, theirs) > 0 {
		ours, theirs = theirs, ours
	}
	lines := slices.Collect(strings.Lines(string(ours)))
	for line := range strings.Lines(string(theirs[len(base):])) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return []byte(strings.Join(lines, "")), nil
}
