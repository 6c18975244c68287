package sync

import (
	"context"
	"fmt"
	"path/filepath"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

var errCopyChanged = hint.With(fmt.Errorf("%w: a sign-in or a setting changed during the copy", ErrDecision), "run the same command again")

// copyEnds holds a copy to the two places that the user has confirmed.
type copyEnds struct {
	from, to admitted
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
