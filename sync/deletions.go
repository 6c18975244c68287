package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/replica"
)

// A Deletion is a note that is deleted, or is held as deleted or emptied.
type Deletion struct {
	Revision  Revision `json:"revision"`  // the tombstone or the empty revision that the note is at
	Held      bool     `json:"held"`      // it waits for [Vault.ConfirmDeletes], as part of a wipe or because git removed it
	Elsewhere bool     `json:"elsewhere"` // the store still has its text as a head, so other machines have the note
	Latest    bool     `json:"latest"`    // [Vault.RestoreDeleted] would bring it back
}

// Deletions lists the held deletions, and the notes that were deleted here or elsewhere and have an
// earlier text that is not forgotten, newest first. Other moves and conflicts are left out.
func (v *Vault) Deletions() []Deletion {
	return convert(v.replica.Deletions(), func(d replica.Deletion) Deletion {
		return Deletion{revisionOf(d.Fact), d.Held, d.Elsewhere, d.Latest}
	})
}

// Undelete brings back the notes that are still at these revisions of [Vault.Deletions], and skips the
// others. It returns, by path, the revision that each now holds. It fetches text that is not on this machine.
// If the text of some is gone for good, it returns the rest with an error that names those and wraps
// [io/fs.ErrNotExist].
func (v *Vault) Undelete(ctx context.Context, shown []Revision, program string) ([]Revision, error) {
	notes := convert(shown, Revision.ref)
	return v.undeleting(ctx, func(fetched bool) ([]history.Fact, error) { return v.replica.Undelete(notes, program, fetched) })
}

// ConfirmDeletesOf is [Vault.ConfirmDeletes] for the notes that are still at these revisions of
// [Vault.Deletions]. The rest of the wipe stays held.
func (v *Vault) ConfirmDeletesOf(shown []Revision) ([]string, error) {
	return v.replica.ConfirmDeletesOf(convert(shown, Revision.ref))
}

// undeleting is restoring for an operation that can do without the text that the store lacks.
func (v *Vault) undeleting(ctx context.Context, undelete func(fetched bool) ([]history.Fact, error)) ([]Revision, error) {
	facts, err := undelete(false)
	if missing := (history.Missing{}); errors.As(err, &missing) {
		if err := v.engine.Fetch(ctx, missing); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return []Revision{}, fmt.Errorf("%v, and was not fetched: %w", missing.Error(), err)
		}
		facts, err = undelete(true)
	}
	return convert(facts, revisionOf), err
}

// PlanRestoreAt returns, by path, what [Vault.RestoreAt] would change. It changes nothing and makes no
// request, so it cannot tell whether the store still has the text that is not on this machine.
func (v *Vault) PlanRestoreAt(at time.Time) ([]Change, error) {
	deleted, err := v.replica.PlanRestoreAt(at)
	return changes(deleted), err
}
