package s3

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path"

	"github.com/cenkalti/backoff/v5"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const (
	throttleTries = 5

	wrongTag store.ETag = "00000000000000000000000000000000"
)

// ProbeWrites implements store.Home. Several servers accept If-Match and ignore it, and on those
// two machines would overwrite each other's manifests without a sign.
func (h *Home) ProbeWrites(ctx context.Context) error {
	b := h.at(path.Join(store.UserDir(h.User), "probe-"+rand.Text()))
	defer b.Close()
	tag, err := b.probeWrite(ctx, "", quoted)
	if err != nil {
		return err
	}
	err = b.probeConditions(ctx, tag)
	ctx = context.WithoutCancel(ctx)
	_, cleanup := paced(ctx, func() (store.ETag, error) { return "", b.remove(ctx, store.ManifestKey) })
	return cmp.Or(err, h.classify(ctx, b.name(store.ManifestKey), cleanup))
}

func (b *bucket) probeConditions(ctx context.Context, tag store.ETag) error {
	if _, _, err := b.Manifest(ctx, ""); err != nil {
		return err
	}
	if err := b.probeRefusal(ctx, "", quoted, "ignores If-None-Match"); err != nil {
		return err
	}
	for _, q := range []quoting{quoted, unquoted} {
		if err := b.probeRefusal(ctx, wrongTag, q, "ignores If-Match"); err != nil {
			return err
		}
		if _, err := b.probeWrite(ctx, tag, q); !errors.Is(err, store.ErrRace) {
			return err
		}
	}
	return b.noSwap("refuses If-Match with the right ETag")
}

func (b *bucket) probeRefusal(ctx context.Context, old store.ETag, q quoting, fault string) error {
	switch _, err := b.probeWrite(ctx, old, q); {
	case err == nil:
		return b.noSwap(fault)
	case errors.Is(err, store.ErrRace):
		return nil
	default:
		return err
	}
}

// probeWrite returns ErrRace only for 412: being throttled proves nothing about preconditions.
func (b *bucket) probeWrite(ctx context.Context, old store.ETag, q quoting) (store.ETag, error) {
	tag, err := paced(ctx, func() (store.ETag, error) { return b.putIf(ctx, old, q, []byte(rand.Text())) })
	switch a := answerOf(err); {
	case a.status == http.StatusPreconditionFailed:
		return "", store.ErrRace
	case a.unsupported():
		return "", b.noSwap("refuses conditional writes")
	}
	return tag, b.home.classify(ctx, b.name(store.ManifestKey), err)
}

func (b *bucket) noSwap(fault string) error {
	err := fmt.Errorf("%w: %s %s, so machines could overwrite each other's notes", store.ErrPolicy, b.home.server(), fault)
	return hint.With(err, "use a store with conditional writes (R2, S3, MinIO), a git repository or a folder")
}

// paced repeats a write for as long as the server asks it to slow down.
func paced(ctx context.Context, write func() (store.ETag, error)) (store.ETag, error) {
	return backoff.Retry(ctx, func() (store.ETag, error) {
		tag, err := write()
		if err != nil && !answerOf(err).throttled() {
			err = backoff.Permanent(err)
		}
		return tag, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(store.ThrottlePause)), backoff.WithMaxTries(throttleTries))
}
