package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"ohmem/sync/hint"
)

// An Error is a failure as it crosses the API.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
	Next    string `json:"hint,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Hint returns the next step, if one is known.
func (e *Error) Hint() string { return e.Next }

// Is matches fs.ErrNotExist when what was asked for is unknown or switched off.
func (e *Error) Is(target error) bool {
	return target == fs.ErrNotExist && e.Status == http.StatusNotFound
}

func missing(message string) error {
	return &Error{Status: http.StatusNotFound, Message: message}
}

func unreadable(err error) error {
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return &Error{Status: http.StatusBadRequest, Message: fmt.Sprintf("the request is too long: the limit is %d MiB", MaxRequest>>20)}
	}
	return &Error{Status: http.StatusBadRequest, Message: "cannot read the request: " + err.Error()}
}

// AsError returns err's message with the hint and status that its chain implies.
func AsError(err error) *Error {
	e := &Error{Status: http.StatusInternalServerError, Message: err.Error(), Next: hint.Of(err)}
	if inner, ok := errors.AsType[*Error](err); ok && inner.Status != 0 {
		e.Status = inner.Status
	} else if errors.Is(err, fs.ErrNotExist) {
		e.Status = http.StatusNotFound
	}
	return e
}

// Refusal is the result that tells an agent of err and of the next step.
func Refusal(err error) Result {
	e := AsError(err)
	if e.Next == "" {
		return Result{Text: e.Message, IsError: true}
	}
	return Result{Text: e.Message + "\nhint: " + e.Next, IsError: true}
}
