package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"ohmem/cache"
	"ohmem/sync/hint"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/store"
)

// Why sync does not run, besides the store's own errors.
var (
	ErrOff       = errors.New("sync is off")
	ErrSignedOut = errors.New("not signed in")
	ErrDecision  = errors.New("sync is paused")
	ErrReadOnly  = errors.New("the vault is read-only")

	errSignInChanged = errors.New("the sign-in changed while sync was running")
	errReadOnly      = hint.With(ErrReadOnly, "its changes stay on this machine; `ohmem config sync.role` shows its role")
)

// blocked marks what the settings gave as the reason not to sync.
type blocked struct{ error }

func (b blocked) Unwrap() error { return b.error }

// calledOff marks why whoever asked for a round no longer waits for it. That says nothing of the store.
type calledOff struct{ error }

func (c calledOff) Unwrap() error { return c.error }

// outcome returns the state that work ends in, and its error as callers should see it. A failure that
// nobody foresaw is brought to the user's attention.
func outcome(err error, pending bool) (State, error) {
	switch {
	case err == nil:
		return Idle, nil
	case errors.As(err, new(blocked)):
		return Disabled, err
	case errors.Is(err, store.ErrAuth):
		return AuthRequired, err
	case errors.Is(err, ErrDecision):
		return NeedsDecision, err
	case !passing(err):
		return NeedsDecision, orHint(fmt.Errorf("%w: %w", ErrDecision, err), "fix the cause, then run `ohmem sync --resume`")
	case pending:
		return CommittedNotPushed, err
	}
	return Idle, err
}

// passing reports whether a failure may go away by itself, or lies on this machine, where it is safe
// to keep trying.
func passing(err error) bool {
	if errors.Is(err, store.ErrPolicy) || errors.Is(err, store.ErrKey) {
		return false
	}
	for _, kind := range []error{
		store.ErrUnreachable, store.ErrRace, context.Canceled, context.DeadlineExceeded,
		errSignInChanged, ErrReadOnly, cache.ErrDamaged, disk.ErrGone, fs.ErrNotExist, fs.ErrInvalid,
	} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return errors.As(err, new(calledOff)) || errors.As(err, new(syscall.Errno))
}

func orHint(err error, next string) error {
	if hint.Of(err) != "" {
		return err
	}
	return hint.With(err, "%s", next)
}
