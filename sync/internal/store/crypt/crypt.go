// Package crypt wraps a store so that it holds only age files under names that reveal nothing.
// Each is bound to its project and key, so the store can withhold an object but never forge one
// or pass one off as another.
package crypt

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"filippo.io/age"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// Wrap returns s with everything in it encrypted under key.
func Wrap(s store.Store, key *Key, project string) store.Store {
	return &encrypted{Store: s, sealer: sealer{key, project}}
}

type encrypted struct {
	store.Store
	sealer
	fits atomic.Bool // the manifest has been seen to be under this key
}

func (e *encrypted) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	sealed, tag, err := e.Store.Manifest(ctx, known)
	if err != nil {
		return nil, tag, err
	}
	manifest, err := e.openManifest(sealed)
	e.fits.Store(err == nil)
	if err != nil {
		return nil, "", err
	}
	return manifest, tag, nil
}

func (e *encrypted) openManifest(sealed []byte) ([]byte, error) {
	if len(sealed) > 0 && !isSealed(sealed) {
		err := fmt.Errorf("%w: project %s is stored without encryption", store.ErrKey, e.project)
		return nil, hint.With(err, "sign in without --key-file, or give encrypted notes a store or --user of their own")
	}
	manifest, err := e.openAs(store.ManifestKey, sealed)
	if errors.As(err, new(*age.NoIdentityMatchError)) {
		err := fmt.Errorf("%w: project %s is encrypted with a key other than %s", store.ErrKey, e.project, e.key.ID())
		return nil, hint.With(err, "copy the key file from a machine that syncs these notes, and sign in with --key-file")
	}
	return manifest, err
}

// checkFit tells an object that is absent from one that another key has named differently.
func (e *encrypted) checkFit(ctx context.Context) error {
	if e.fits.Load() {
		return nil
	}
	if _, _, err := e.Manifest(ctx, ""); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

func (e *encrypted) Swap(ctx context.Context, old store.ETag, manifest []byte) (store.ETag, error) {
	sealed, err := e.seal(store.ManifestKey, manifest)
	if err != nil {
		return "", err
	}
	return e.Store.Swap(ctx, old, sealed)
}

func (e *encrypted) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if err := key.CheckObject(); err != nil {
		return nil, err
	}
	sealed, err := e.Store.Get(ctx, e.hide(key), sealedLimit(limit))
	if errors.Is(err, store.ErrNotFound) {
		if err := e.checkFit(ctx); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	body, err := e.openAs(key, sealed)
	if err != nil {
		return nil, err
	}
	return body, key.CheckSize(int64(len(body)), limit)
}

func (e *encrypted) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	sealed, err := e.seal(key, data)
	if err != nil {
		return err
	}
	return e.Store.Put(ctx, e.hide(key), sealed)
}

func (e *encrypted) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return e.Store.Delete(ctx, e.hide(key))
}
