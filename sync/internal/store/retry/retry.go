// Package retry wraps a store so that a brief outage goes unnoticed. Longer ones are left to the
// caller, and so is every failed Swap: it may have happened, and only a fresh read can tell.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"ohmem/sync/internal/store"
)

const (
	tries     = 5
	firstWait = 50 * time.Millisecond
	budget    = 4 * time.Second // less than any back end's timeout, so nobody sits through two
)

// Wrap returns s with its reads, puts and deletes repeated while they fail with ErrUnreachable.
func Wrap(s store.Store) store.Store { return retrying{s} }

type retrying struct{ store.Store }

// Do repeats request while it fails with ErrUnreachable, for a few seconds at most.
func Do[T any](ctx context.Context, request func() (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstWait, 2
	return backoff.Retry(ctx, func() (T, error) {
		result, err := request()
		if errors.Is(err, store.ErrThrottled) { // the usual waits would all be over too soon
			waits.InitialInterval, waits.RandomizationFactor = store.ThrottlePause, 0
			waits.Reset()
		} else if err != nil && !errors.Is(err, store.ErrUnreachable) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(budget))
}

func (r retrying) Manifest(ctx context.Context, known store.ETag) (data []byte, tag store.ETag, err error) {
	tag, err = Do(ctx, func() (store.ETag, error) {
		data, tag, err = r.Store.Manifest(ctx, known)
		return tag, err
	})
	return data, tag, err
}

func (r retrying) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	return Do(ctx, func() ([]byte, error) { return r.Store.Get(ctx, key, limit) })
}

func (r retrying) List(ctx context.Context, folder store.Key) ([]store.Object, error) {
	return Do(ctx, func() ([]store.Object, error) { return r.Store.List(ctx, folder) })
}

func (r retrying) Put(ctx context.Context, key store.Key, data []byte) error {
	_, err := Do(ctx, func() (struct{}, error) { return struct{}{}, r.Store.Put(ctx, key, data) })
	return err
}

func (r retrying) Delete(ctx context.Context, key store.Key) error {
	_, err := Do(ctx, func() (struct{}, error) { return struct{}{}, r.Store.Delete(ctx, key) })
	return err
}
