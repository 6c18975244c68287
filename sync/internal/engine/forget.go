package engine

import (
	"context"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// Forget syncs, publishes a purge of a note and its earlier names, and removes from the store all of
// their text but the heads'. A note that the store has never heard of is purged here alone.
func (e *Engine) Forget(ctx context.Context, path, program string) (freed ledger.Space, err error) {
	r := new(round)
	err = e.run(ctx, r, func(ctx context.Context) error {
		if r.terms.ReadOnly {
			return errReadOnly
		}
		if err := r.exchange(ctx, r.drafts); err != nil {
			return err
		}
		var past []store.Object
		err := r.exchange(ctx, func(ctx context.Context) (purges []ledger.Entry, _ bool, err error) {
			purges, past, err = r.purges(ctx, path, program)
			return purges, false, err
		})
		if err == nil {
			err = r.Replica.CheckOut(true)
		}
		if err != nil {
			return err
		}
		return r.remove(ctx, past, false, &freed)
	})
	return freed, err
}

// purges lists what to remove between the read and the swap. An upload that it lists then belongs to a
// push that will lose its race, see the purge, and upload again under another name.
func (r *round) purges(ctx context.Context, path, program string) (public []ledger.Entry, past []store.Object, err error) {
	purges, err := r.Replica.Purges(path, program, true)
	if err != nil {
		return nil, nil, err
	}
	var private []note.Revision
	for _, purge := range purges {
		objects, err := r.link.List(ctx, manifest.BodyFolder(note.NameOf(purge.Path)))
		if err != nil {
			return nil, nil, err
		}
		entries, doomed, err := r.Replica.PlanPurge(purge, objects)
		if err != nil {
			return nil, nil, err
		}
		if public, past = append(public, entries...), append(past, doomed...); len(entries) == 0 {
			private = append(private, purge)
		}
	}
	return public, past, r.Replica.PurgeHere(private)
}
