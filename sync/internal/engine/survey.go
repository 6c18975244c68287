package engine

import (
	"context"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/store"
)

// Survey reads a project's whole log without a vault, and reports whether it has a manifest.
func Survey(ctx context.Context, s store.Store) (tally manifest.Tally, exists bool, err error) {
	r := reader{s, segmentsAtOnce}
	m, err := r.read(ctx, "")
	if err == nil {
		err = r.eachEntry(ctx, m, tally.Add)
	}
	return tally, m.tag != "", err
}

func (r reader) eachEntry(ctx context.Context, m reading, visit func(manifest.Entry) error) error {
	return r.since(ctx, m, manifest.Position{}, func(entries []manifest.Entry) error {
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}
