// Package hint attaches the user's next step to an error, where the cause is known.
package hint

import (
	"errors"
	"fmt"
)

// With returns err with a next step, which callers find through a Hint method in its chain.
func With(err error, format string, args ...any) error {
	return hinted{err, fmt.Sprintf(format, args...)}
}

type hinted struct {
	error
	next string
}

func (h hinted) Hint() string  { return h.next }
func (h hinted) Unwrap() error { return h.error }

// Of returns the next step that err carries, if any.
func Of(err error) string {
	var h interface{ Hint() string }
	if errors.As(err, &h) {
		return h.Hint()
	}
	return ""
}
