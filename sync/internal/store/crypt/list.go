package crypt

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/store"
)

const (
	parallelReads = 16
	maxListed     = 64 << 20 // more than any object that ohmem writes
)

// List reads each object to learn its key. One that does not open, or is in the wrong place, has
// no key and is left out, just as Get would not return it.
func (e *encrypted) List(ctx context.Context, folder store.Key) ([]store.Object, error) {
	if err := folder.CheckFolder(); err != nil {
		return nil, err
	}
	if err := e.checkFit(ctx); err != nil {
		return nil, err
	}
	objects, err := e.Store.List(ctx, e.hide(folder))
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, object := range objects {
		group.Go(func() (err error) {
			objects[i].Key, err = e.reveal(ctx, object.Key)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(objects, func(o store.Object) bool { return o.Key == "" }), nil
}

// reveal returns the key of a stored object, or "" if it has none.
func (e *encrypted) reveal(ctx context.Context, hidden store.Key) (store.Key, error) {
	sealed, err := e.Store.Get(ctx, hidden, maxListed)
	if store.Lacks(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	key, _, err := e.open(sealed)
	if errors.Is(err, errNewer) {
		return "", err
	}
	if err != nil || key == store.ManifestKey || e.hide(key) != hidden {
		return "", nil
	}
	return key, nil
}
