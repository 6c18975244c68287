package replica

import (
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync/hint"
)

var (
	// ErrOutdated means that an edit was based on a revision that has been replaced.
	ErrOutdated = errors.New("the note has changed since that revision")
	// ErrConflict means that a merge could not decide.
	ErrConflict = errors.New("the versions cannot be merged")
)

// A Missing error lists revisions whose text an operation needs and the cache lacks. The operation
// changed nothing, and may be repeated once they are supplied.
type Missing []Revision

func (m Missing) Error() string {
	return fmt.Sprintf("the text of %s@%.8s is not on this machine", m[0].Path, m[0].ID)
}

// A refusal is a whole sentence for people that is also a kind of error for programs.
type refusal struct {
	kind error
	text string
}

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

func notNote(path string) error {
	return hint.With(refuse(fs.ErrInvalid, "%q does not name a note", path),
		"a note's path is inside the memory directory, ends in .md but not .conflict.md, and has no part that starts with a dot")
}
