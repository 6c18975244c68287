package engine

import (
	"context"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
)

// resume is a sync that also sends the bodies that the store lacks: another machine may have published
// the lost entries again without having all of their text. Text that was forgotten, and that a restored
// store has brought back, is erased again.
func (r *round) resume(ctx context.Context) error {
	err := r.exchange(ctx, func(ctx context.Context) ([]ledger.Entry, bool, error) {
		sent, err := r.resend(ctx)
		if err != nil {
			return nil, false, err
		}
		out, anyway, err := r.drafts(ctx)
		return out, anyway || sent, err
	})
	if err != nil {
		return err
	}
	_, err = r.reclaim(ctx, time.Time{}, false)
	return err
}

// followAfresh takes in a log that does not extend the one last seen, and finds what it lacks. Until
// that has been published again the position stands still, so no crash can make it be overlooked.
func (r *round) followAfresh(ctx context.Context, m reading, at ledger.Position) error {
	present, err := r.present(ctx, m, func(entries []manifest.Entry) error { return r.receive(entries, false) })
	if err != nil {
		return err
	}
	if r.lost, err = r.Replica.Lost(func(id note.ID) bool { return present[id] }); err != nil {
		return err
	}
	if at.ETag = m.tag; len(r.lost) == 0 {
		at = ledger.Position{Position: m.End(), ETag: m.tag}
	}
	return r.Replica.Arrive(at, m.data)
}

// present reads a whole log, and returns the ids in it.
func (r *round) present(ctx context.Context, m reading, visit func([]manifest.Entry) error) (map[note.ID]bool, error) {
	ids := map[note.ID]bool{}
	return ids, r.reader().since(ctx, m, manifest.Position{}, func(entries []manifest.Entry) error {
		for _, entry := range entries {
			rev, err := manifest.ParseEntry(entry)
			if err != nil {
				return err
			}
			ids[rev.ID] = true
		}
		return visit(entries)
	})
}
