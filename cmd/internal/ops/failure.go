package ops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Kind is the class of an error, as callers in another process see it.
type Kind string

// The kinds of error.
const (
	KindFailed      Kind = "failed"
	KindInvalid     Kind = "invalid"
	KindNotFound    Kind = "not_found"
	KindExists      Kind = "exists"
	KindOutdated    Kind = "outdated"
	KindConflict    Kind = "conflict"
	KindOff         Kind = "off"
	KindSignedOut   Kind = "signed_out"
	KindAuth        Kind = "auth"
	KindDecision    Kind = "decision"
	KindReadOnly    Kind = "read_only"
	KindUnreachable Kind = "unreachable"
	KindCancelled   Kind = "cancelled"
)

// kinds is in order of precedence: a missing folder store is unreachable before it is not found.
var kinds = []struct {
	kind Kind
	is   error
}{
	{KindOff, sync.ErrOff},
	{KindSignedOut, sync.ErrSignedOut},
	{KindAuth, sync.ErrAuth},
	{KindReadOnly, sync.ErrReadOnly},
	{KindDecision, sync.ErrDecision},
	{KindCancelled, context.Canceled},
	{KindUnreachable, sync.ErrUnreachable},
	{KindConflict, sync.ErrConflict},
	{KindOutdated, sync.ErrOutdated},
	{KindNotFound, fs.ErrNotExist},
	{KindExists, fs.ErrExist},
	{KindInvalid, fs.ErrInvalid},
}

// A Failure is an error in a form that can cross a socket and still answer errors.Is.
type Failure struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	Next    string `json:"hint,omitempty"`
}

func (f *Failure) Error() string { return f.Message }

// Hint returns the user's next step, if one is known.
func (f *Failure) Hint() string { return f.Next }

// Unwrap returns the error that the kind stands for.
func (f *Failure) Unwrap() error {
	for _, k := range kinds {
		if k.kind == f.Kind {
			return k.is
		}
	}
	return nil
}

// Describe finds an error's kind and hint.
func Describe(err error) *Failure {
	f := &Failure{Kind: KindFailed, Message: err.Error(), Next: hint.Of(err)}
	if inner := (*Failure)(nil); errors.As(err, &inner) {
		f.Kind = inner.Kind
		return f
	}
	for _, k := range kinds {
		if errors.Is(err, k.is) {
			f.Kind = k.kind
			break
		}
	}
	return f
}

// WithHint returns err, of the same kind, with a next step.
func WithHint(err error, format string, args ...any) error {
	f := Describe(err)
	f.Next = fmt.Sprintf(format, args...)
	return f
}

// Invalid reports a request that makes no sense.
func Invalid(format string, args ...any) error {
	return &Failure{Kind: KindInvalid, Message: fmt.Sprintf(format, args...)}
}
