package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// pull fetches the text that the replica wants, and checks out as much as arrived.
func (r *round) pull(ctx context.Context) error {
	err := r.fetchWanted(ctx)
	return errors.Join(err, r.Replica.CheckOut(r.purpose == asked))
}

func (r *round) fetchWanted(ctx context.Context) error {
	tried := map[note.ID]bool{}
	for {
		var wanted []note.Revision
		for _, rev := range r.Replica.Wanted() {
			switch {
			case tried[rev.ID], r.lane.transfers[rev.ID] != nil:
			case r.lane.full && r.lane.takes(rev):
				delete(r.Pulled, rev.Path)
			default:
				tried[rev.ID] = true
				wanted = append(wanted, rev)
			}
		}
		if len(wanted) == 0 {
			return nil
		}
		r.eventful = true
		if err := r.download(ctx, wanted); err != nil {
			return err
		}
	}
}

// aheadOfDisk is how many bodies may wait in memory for each other request, so that the network stays busy
// while notes are being written.
const aheadOfDisk = 7

func (r *round) download(ctx context.Context, wanted []note.Revision) error {
	supplied := make([]bool, len(wanted))
	slots := make(chan struct{}, r.Requests)
	return r.moveBodies(ctx, Fetching, wanted, r.Requests+aheadOfDisk*(r.Requests-1), func(ctx context.Context, i int) error {
		slots <- struct{}{}
		body, err := r.body(ctx, wanted[i])
		<-slots
		if err == nil {
			err = r.Replica.Supply(wanted[i], body)
		}
		if supplied[i] = err == nil; store.Lacks(err) {
			return r.Replica.Unavailable(wanted[i], err)
		}
		return err
	}, func(i int) {
		if _, listed := r.Pulled[wanted[i].Path]; supplied[i] && !listed {
			r.Pulled.add(wanted[i])
		}
	})
}

func (r *round) supply(ctx context.Context, rev note.Revision) error {
	body, err := r.body(ctx, rev)
	if err != nil {
		return err
	}
	return r.Replica.Supply(rev, body)
}

// body returns a revision's text from the store, only if it is what the log says it is.
func (r *round) body(ctx context.Context, rev note.Revision) ([]byte, error) {
	key := manifest.BodyKey(rev)
	body, err := r.link.Get(ctx, key, rev.Size)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, fmt.Errorf("its text, %s, is %w", key, store.ErrNotFound)
	case store.Lacks(err), err == nil && !rev.Matches(body):
		return nil, fmt.Errorf("its text, %s, is %w", key, store.ErrDamaged)
	}
	return body, err
}

// Fetch brings old text from the store, for history and restore. It goes on after a text that the store
// lacks, and returns the first such error at the end.
func (e *Engine) Fetch(ctx context.Context, missing history.Missing) error {
	r := &round{purpose: aside}
	return e.run(ctx, r, func(ctx context.Context) error {
		lacking := make([]error, len(missing))
		err := r.inParallel(ctx, len(missing), func(ctx context.Context, i int) error {
			rev := missing[i].Revision
			err := r.supply(ctx, rev)
			if store.Lacks(err) {
				lacking[i] = hint.With(gone{fmt.Errorf("%s@%.8s cannot be read: %w", rev.Path, rev.ID, err)},
					"`ohmem gc` removes old text; if it was not run, run `ohmem doctor --deep` on a machine that has the text to upload it again")
				return r.Replica.Unavailable(rev, err)
			}
			return err
		})
		return cmp.Or(err, cmp.Or(lacking...))
	})
}

// gone is text that no longer exists anywhere within reach.
type gone struct{ error }

func (gone) Is(target error) bool { return target == fs.ErrNotExist }
