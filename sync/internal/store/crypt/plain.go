package crypt

import (
	"context"
	"fmt"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// Plain returns s for use without a key. An encrypted manifest is then ErrKey, and not a puzzle
// for the JSON parser.
func Plain(s store.Store) store.Store { return plain{s} }

type plain struct{ store.Store }

func (p plain) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	manifest, tag, err := p.Store.Manifest(ctx, known)
	if err == nil && isSealed(manifest) {
		err := fmt.Errorf("%w: the notes there are encrypted, and this sign-in has no key", store.ErrKey)
		return nil, "", hint.With(err, "copy the key file from a machine that syncs these notes, and sign in with --key-file")
	}
	return manifest, tag, err
}
