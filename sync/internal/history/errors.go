package history

import (
	"errors"
	"fmt"
)

// ErrConflict means that a merge could not decide.
var ErrConflict = errors.New("the versions cannot be merged")

// A Missing error lists revisions whose text an operation needs and the cache lacks. The operation
// changed nothing, and may be repeated once they are supplied.
type Missing []Revision

func (m Missing) Error() string {
	return fmt.Sprintf("the text of %s@%.8s is not on this machine", m[0].Path, m[0].ID)
}

// With adds those of some more revisions that it does not list yet.
func (m Missing) With(more Missing) Missing {
	for _, rev := range more {
		if !Version(m).Has(rev.ID) {
			m = append(m, rev)
		}
	}
	return m
}

type refusal struct {
	kind error
	text string
}

// Refuse returns a whole sentence for people that is also a kind of error for programs.
func Refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }
