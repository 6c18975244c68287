package sync

import (
	"errors"

	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/store"
)

// Errors to test with errors.Is. A note or revision that is missing, in the way or wrongly named gives
// fs.ErrNotExist, fs.ErrExist or fs.ErrInvalid.
var (
	ErrOff         = engine.ErrOff        // sync is switched off
	ErrSignedOut   = engine.ErrSignedOut  // there is no sign-in
	ErrAuth        = store.ErrAuth        // the store refused the credentials
	ErrUnreachable = store.ErrUnreachable // the store does not answer
	ErrDecision    = engine.ErrDecision   // sync waits for a person: the pin, the gate, an unknown failure
	ErrReadOnly    = engine.ErrReadOnly   // the vault may not write to the store
	ErrConflict    = history.ErrConflict  // a merge cannot decide
	ErrOutdated    = replica.ErrOutdated  // an edit was based on a revision that has been replaced

	// ErrLocked means that another process has the vault open.
	ErrLocked = errors.New("another process has the vault open")
)
