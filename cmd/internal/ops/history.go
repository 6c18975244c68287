package ops

import (
	"context"
	"time"

	"ohmem/sync"
)

// A RestoreRequest names one of three things: a note (at a revision, or else before its last
// change), the notes deleted lately, or the whole vault at a time.
type RestoreRequest struct {
	Path     string          `json:"path"`
	Revision sync.RevisionID `json:"revision"`
	Deleted  bool            `json:"deleted"`
	At       time.Time       `json:"at,omitzero"`
	Program  string          `json:"program"`
}

// Restore returns the revisions that it made, so that it can itself be undone.
func (m *Memory) Restore(ctx context.Context, r RestoreRequest) ([]sync.Revision, error) {
	note, timed := r.Path != "", !r.At.IsZero()
	switch {
	case note && !r.Deleted && !timed:
		return m.Vault.Restore(ctx, sync.Edit{Path: r.Path, Program: r.Program}, r.Revision)
	case r.Deleted && !note && !timed:
		return m.Vault.RestoreDeleted(ctx, r.Program)
	case timed && !note && !r.Deleted:
		return m.Vault.RestoreAt(ctx, r.At, r.Program)
	}
	return nil, Invalid("restore takes one of a note, the deleted notes and a time")
}

// Marks says in a few words each what is remarkable about a revision.
func Marks(r sync.Revision) []string {
	var marks []string
	add := func(applies bool, mark string) {
		if applies {
			marks = append(marks, mark)
		}
	}
	add(r.Kind != "save" && r.Kind != "", string(r.Kind))
	add(r.Deleted && r.MovedTo == "", "deleted")
	add(r.MovedTo != "", "moved to "+r.MovedTo)
	add(r.MovedFrom != "", "moved from "+r.MovedFrom)
	add(r.Conflict, "conflict")
	add(r.Dropped, "dropped another writer's lines")
	add(r.Forgotten, "forgotten")
	add(r.Draft, "draft")
	return marks
}

// Author names who made a revision, as "vim on laptop".
func Author(r sync.Revision) string {
	if r.Program == "" {
		return r.Machine
	}
	return r.Program + " on " + r.Machine
}
