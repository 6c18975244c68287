package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// Older MinIO lets If-Match create a manifest that has been deleted, which would hide an emptied bucket.
// So a swap looks first, unless the manifest was seen this recently.
const sightingLasts = 2 * time.Second

type sighting struct {
	tag store.ETag
	at  time.Time
}

// quoting is what surrounds an ETag in If-Match. HTTP asks for quotes; Ceph refuses them.
type quoting string

const (
	quoted   quoting = `"`
	unquoted quoting = ""
)

func (q quoting) spell(tag store.ETag) string { return string(q) + string(tag) + string(q) }

// tagOf drops the quotes, and the W/ that a compressing proxy adds.
func tagOf(header string) store.ETag {
	return store.ETag(strings.Trim(strings.TrimPrefix(header, "W/"), `"`))
}

func (b *bucket) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	var unless *string
	if known != "" {
		unless = new(quoted.spell(known))
	}
	data, tag, err := b.get(ctx, store.ManifestKey, unless, store.MaxManifest)
	switch {
	case errors.Is(err, store.ErrNotModified), err == nil && tag == known && known != "":
		b.lastSeen.Store(&sighting{known, time.Now()})
		return nil, known, store.ErrNotModified
	case err != nil:
		b.lastSeen.Store(nil)
		return nil, "", err
	}
	return data, tag, b.saw(tag)
}

// saw records the manifest's tag. An empty one would make the next swap unconditional.
func (b *bucket) saw(tag store.ETag) error {
	if tag == "" {
		err := fmt.Errorf("%w: %s answered without an ETag", store.ErrUnreachable, b.home.server())
		return hint.With(err, "check that the endpoint is the server's S3 API, and that no proxy or sign-in page is in the way")
	}
	b.lastSeen.Store(&sighting{tag, time.Now()})
	return nil
}

func (b *bucket) Swap(ctx context.Context, old store.ETag, manifest []byte) (store.ETag, error) {
	if err := store.ManifestKey.CheckSize(int64(len(manifest)), store.MaxManifest); err != nil {
		return "", err
	}
	if seen := b.lastSeen.Load(); old != "" && (seen == nil || seen.tag != old || time.Since(seen.at) > sightingLasts) {
		if err := b.checkStill(ctx, old); err != nil {
			return "", err
		}
	}
	q, proven := b.quoting.Load().(quoting)
	if !proven {
		q = quoted
	}
	tag, err := b.putIf(ctx, old, q, manifest)
	if old != "" && !proven && answerOf(err).status == http.StatusPreconditionFailed && b.checkStill(ctx, old) == nil {
		tag, err = b.putIf(ctx, old, unquoted, manifest) // the tag was right, so its spelling was refused
	}
	if answer := answerOf(err); answer.lostRace() {
		return "", fmt.Errorf("%w (%d %s)", store.ErrRace, answer.status, answer.code)
	}
	if err != nil {
		return "", b.home.classify(ctx, b.name(store.ManifestKey), err)
	}
	return tag, b.saw(tag)
}

// checkStill returns ErrRace unless the manifest's tag is old.
func (b *bucket) checkStill(ctx context.Context, old store.ETag) error {
	switch _, _, err := b.Manifest(ctx, old); {
	case errors.Is(err, store.ErrNotModified):
		return nil
	case err == nil, errors.Is(err, store.ErrNotFound):
		return store.ErrRace
	default:
		return err
	}
}

// putIf sends one conditional write of the manifest, and returns an error for classify.
func (b *bucket) putIf(ctx context.Context, old store.ETag, q quoting, manifest []byte) (store.ETag, error) {
	condition := http.Header{"If-None-Match": {"*"}}
	if old != "" {
		condition = http.Header{"If-Match": {q.spell(old)}}
	}
	tag, err := b.home.direct.put(ctx, b.name(store.ManifestKey), condition, manifest)
	if err != nil {
		b.home.transport.pool.CloseIdleConnections() // MinIO hangs up after a 412, and does not say so
		return "", err
	}
	if old != "" {
		b.quoting.Store(q)
	}
	return tag, nil
}
