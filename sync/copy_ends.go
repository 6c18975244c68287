package sync

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"ohmem/sync/hint"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/store"
)

var errCopyChanged = hint.With(fmt.Errorf("%w: a sign-in or a setting changed during the copy", ErrDecision), "run the same command again")

// A copyEnd is an open store, and the settings under which it was admitted.
type copyEnd struct {
	store.Store
	settings Settings
	signIn   string
	place    engine.Pin
}

func openEnd(ctx context.Context, s Settings, scratch string) (end copyEnd, err error) {
	terms := s.terms(scratch)
	if terms.Blocked != nil {
		return end, terms.Blocked
	}
	remote, key, err := terms.Connect(ctx)
	if err != nil {
		return end, err
	}
	place, err := terms.Admit(ctx, remote, key)
	if err != nil {
		return end, errors.Join(err, remote.Close())
	}
	return copyEnd{remote, s, terms.SignIn, place}, nil
}

// copyEnds holds a copy to the two places that the user has confirmed.
type copyEnds struct {
	from, to copyEnd
	settings func() (from, to Settings, err error)
	scratch  string
}

func (e *copyEnds) allowed() error {
	from, to, err := e.settings()
	if err == nil && (from.terms("").SignIn != e.from.signIn || to.terms("").SignIn != e.to.signIn) {
		return errCopyChanged
	}
	return err
}

// admit asks where a write would really go now, which git's configuration can change.
func (e *copyEnds) admit(ctx context.Context) error {
	now, err := e.to.Destination(ctx)
	if err == nil && now != e.to.place.Destination {
		return errCopyChanged
	}
	return err
}

func (e *copyEnds) reopen(ctx context.Context) (store.Store, error) {
	if err := e.allowed(); err != nil {
		return nil, err
	}
	return e.to.settings.Remote.open(ctx, e.to.settings.Project, filepath.Join(e.scratch, "check"))
}

func (e *copyEnds) close() {
	_, _ = e.from.Close(), e.to.Close() // whatever a swap has not sent is meant to be dropped
}
