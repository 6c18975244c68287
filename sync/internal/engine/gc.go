package engine

import (
	"context"
	"slices"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/store"
)

// GC removes from the store the text that was superseded before a time, and the segments that were
// joined into larger ones by then. A revision never becomes a head again, so no push can come to need it.
func (e *Engine) GC(ctx context.Context, before time.Time, dryRun bool) (freed ledger.Space, err error) {
	r := new(round)
	err = e.run(ctx, r, func(ctx context.Context) error {
		if r.terms.ReadOnly {
			return errReadOnly
		}
		if err := r.exchange(ctx, nil); err != nil {
			return err
		}
		if freed, err = r.reclaim(ctx, before, dryRun); err != nil {
			return err
		}
		return r.reclaimSegments(ctx, before, dryRun, &freed)
	})
	return freed, err
}

// reclaim removes bodies that were forgotten, or superseded before a time.
func (r *round) reclaim(ctx context.Context, before time.Time, dryRun bool) (freed ledger.Space, err error) {
	expired := map[store.Key]bool{}
	for aged := range r.Replica.Ages(before) {
		for _, a := range aged {
			if a.Expired && !a.Draft() {
				expired[manifest.BodyKey(a.Revision.Revision)] = true
			}
		}
	}
	// While the log lacks entries, what they superseded is still a head to everyone else.
	if len(expired) == 0 || r.Replica.Position().Resuming {
		return freed, nil
	}
	objects, err := r.link.List(ctx, manifest.Objects)
	if err != nil {
		return freed, err
	}
	objects = slices.DeleteFunc(objects, func(o store.Object) bool { return !expired[o.Key] })
	err = r.remove(ctx, objects, dryRun, &freed)
	return freed, err
}

// reclaimSegments swaps between listing and removing. A push that has stored a segment and not yet
// swapped then loses its race, and stores it anew under another name.
func (r *round) reclaimSegments(ctx context.Context, before time.Time, dryRun bool, freed *ledger.Space) error {
	var unused []store.Object
	list := func(ctx context.Context) ([]ledger.Entry, bool, error) {
		log, err := r.manifest()
		if err != nil {
			return nil, false, err
		}
		unused, err = r.link.List(ctx, manifest.Log)
		unused = slices.DeleteFunc(unused, func(o store.Object) bool {
			return o.Modified.After(before) || slices.ContainsFunc(log.Segments, func(s manifest.Segment) bool { return s.Key() == o.Key })
		})
		return nil, len(unused) > 0, err
	}
	_, found, err := list(ctx)
	if err == nil && found && !dryRun {
		err = r.exchange(ctx, list)
	}
	if err != nil {
		return err
	}
	return r.remove(ctx, unused, dryRun, freed)
}

func (r *round) remove(ctx context.Context, objects []store.Object, dryRun bool, freed *ledger.Space) error {
	for _, o := range objects {
		freed.Add(o.Size)
	}
	if dryRun || len(objects) == 0 {
		return nil
	}
	if err := r.admit(ctx); err != nil {
		return err
	}
	if err := r.inParallel(ctx, len(objects), func(ctx context.Context, i int) error { return r.link.Delete(ctx, objects[i].Key) }); err != nil {
		return err
	}
	return r.exchange(ctx, swapAnyway)
}
