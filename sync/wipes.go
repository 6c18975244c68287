package sync

import (
	"context"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/replica"
)

// A Wipe is as many notes as would be held here, deleted or emptied together by another machine or person.
// It is applied, and reported until the notes are back, it is accepted, or a week has passed. What a vault's
// first sync finds is no wipe.
type Wipe struct {
	ID      RevisionID `json:"id"` // of its first deletion
	Machine string     `json:"machine"`
	Author  string     `json:"author"` // empty if the store was not told
	Arrived time.Time  `json:"arrived"`
	Notes   []string   `json:"notes"` // those that are not back, sorted
}

func wipeOf(w *replica.Wipe) Wipe {
	return Wipe{revisionID(w.ID), w.Machine, w.Author, w.Arrived.UTC().Truncate(time.Millisecond), w.Paths}
}

// UndoWipe is [Vault.RestoreDeleted] for just the notes of a [Wipe], whatever has happened to others since.
func (v *Vault) UndoWipe(ctx context.Context, id RevisionID, program string) ([]Revision, error) {
	return v.undeleting(ctx, func(fetched bool) ([]history.Fact, error) { return v.replica.UndoWipe(string(id), program, fetched) })
}

// AcceptWipe ends the report of a [Wipe]. It changes no note, and releases nothing that is held.
func (v *Vault) AcceptWipe(id RevisionID) error { return v.replica.AcceptWipe(string(id)) }
