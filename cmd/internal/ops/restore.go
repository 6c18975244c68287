package ops

import (
	"context"
	"fmt"
	"time"

	"ohmem/sync"
)

// A RestoreRequest names one of three things: a note (at a revision, or else before its last
// change), the notes deleted lately (or those of one wipe by someone else), or the whole vault at a time.
type RestoreRequest struct {
	Path     string          `json:"path"`
	Revision sync.RevisionID `json:"revision"`
	Deleted  bool            `json:"deleted"`
	Wipe     sync.RevisionID `json:"wipe,omitempty"` // with Deleted
	At       time.Time       `json:"at,omitzero"`
	Program  string          `json:"program"`
}

// Restore returns the revisions that it made, so that it can itself be undone.
func (m *Memory) Restore(ctx context.Context, r RestoreRequest) ([]sync.Revision, error) {
	note, timed := r.Path != "", !r.At.IsZero()
	switch {
	case r.Wipe != "" && r.Deleted && !note && !timed:
		back, err := m.Vault.UndoWipe(ctx, r.Wipe, r.Program)
		return back, Partly(back, err)
	case r.Wipe != "":
		return nil, Invalid("wipe needs deleted, and cannot be used with a note or a time")
	case note && !r.Deleted && !timed:
		return m.Vault.Restore(ctx, sync.Edit{Path: r.Path, Program: r.Program}, r.Revision)
	case r.Deleted && !note && !timed:
		back, err := m.Vault.RestoreDeleted(ctx, r.Program)
		return back, Partly(back, err)
	case timed && !note && !r.Deleted:
		return m.Vault.RestoreAt(ctx, r.At, r.Program)
	}
	return nil, Invalid("restore needs exactly one of these: a note, the deleted notes, or a time")
}

// Partly adds to a failure that some notes did come back, if they did.
func Partly(back []sync.Revision, err error) error {
	if err == nil || len(back) == 0 {
		return err
	}
	return fmt.Errorf("%w; the other notes were restored", err)
}
