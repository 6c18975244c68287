package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"ohmem/sync/internal/store"
)

func (b *branch) Swap(ctx context.Context, old store.ETag, manifest []byte) (store.ETag, error) {
	if err := store.ManifestKey.CheckSize(int64(len(manifest)), store.MaxManifest); err != nil {
		return "", err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.prepare(ctx); err != nil {
		return "", err
	}
	parent, child, err := b.commitOn(ctx, old, manifest)
	if errors.As(err, new(*failure)) && b.startAfresh() == nil { // as in enter; nothing has been sent
		parent, child, err = b.commitOn(ctx, old, manifest)
	}
	if err != nil {
		return "", err
	}
	if err := b.repo.push(ctx, b.staged.end+int64(len(manifest)), b.ref, parent, child); err != nil {
		if b.reconsider(err); !errors.Is(err, store.ErrRace) {
			b.staged.doubt(child)
		}
		return "", err
	}
	b.staged.drop()
	b.show(child)
	_ = b.repo.keep(child) // else the next fetch brings it back
	b.repo.tidy(ctx)
	return child, nil
}

// commitOn makes the commit that would replace the manifest tagged old.
func (b *branch) commitOn(ctx context.Context, old store.ETag, manifest []byte) (parent, child commit, err error) {
	parent, err = b.parentFor(ctx, old)
	if err != nil {
		return "", "", err
	}
	child, err = b.repo.commit(ctx, parent, func(w *importer) error {
		if err := b.staged.writeTo(w, b.root); err != nil {
			return err
		}
		return w.put(b.root+string(store.ManifestKey), int64(len(manifest)), bytes.NewReader(manifest))
	})
	if err != nil {
		return "", "", classify(err)
	}
	return parent, child, b.repo.checkOwnSignature(ctx, child)
}

// parentFor returns the commit whose manifest is tagged old. A branch may exist and have none, if
// someone emptied it with a commit.
func (b *branch) parentFor(ctx context.Context, old store.ETag) (commit, error) {
	if old != "" {
		return old, b.bring(ctx, old)
	}
	view, err := b.current(ctx)
	if err != nil {
		return "", err
	}
	if _, err := view.read(ctx, store.ManifestKey, store.MaxManifest); !errors.Is(err, store.ErrNotFound) {
		return "", cmp.Or(err, store.ErrRace)
	}
	return view.commit, nil
}

// bring makes sure that old is here to build on, or returns ErrRace if the branch has left it.
func (b *branch) bring(ctx context.Context, old commit) error {
	if b.repo.kept() == old {
		return nil
	}
	tip, err := b.askTip(ctx)
	if err != nil || tip != old {
		return cmp.Or(err, store.ErrRace)
	}
	return b.repo.fetch(ctx, b.ref, old)
}
