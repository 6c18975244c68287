package git

import (
	"context"
	"fmt"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

func (b *branch) Get(ctx context.Context, key store.Key, limit int64) (data []byte, err error) {
	if err := key.CheckObject(); err != nil {
		return nil, err
	}
	err = b.enter(ctx, func() error {
		data, err = b.read(ctx, key, limit)
		return err
	})
	return data, err
}

func (b *branch) read(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if c, ok := b.staged.changes[key]; c.deleted {
		return nil, fmt.Errorf("%s is %w", key, store.ErrNotFound)
	} else if ok {
		return store.ReadAtMost(key, b.staged.reader(c), c.size, limit)
	}
	view, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	return view.read(ctx, key, limit)
}

func (b *branch) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return b.enter(ctx, func() error {
		if err := b.staged.put(key, data); err != nil {
			return hint.With(fmt.Errorf("%w: %w", store.ErrUnreachable, err), "make room in %s", b.config.Scratch)
		}
		return nil
	})
}

func (b *branch) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return b.enter(ctx, func() error {
		b.staged.record(key, change{deleted: true})
		return nil
	})
}

func (b *branch) List(ctx context.Context, folder store.Key) (objects []store.Object, err error) {
	if err := folder.CheckFolder(); err != nil {
		return nil, err
	}
	err = b.enter(ctx, func() error {
		objects, err = b.list(ctx, folder)
		return err
	})
	return objects, err
}

func (b *branch) list(ctx context.Context, folder store.Key) (objects []store.Object, err error) {
	view, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	sizes, err := view.sizes(ctx, folder)
	for key, c := range b.staged.changes {
		if c.deleted {
			delete(sizes, key)
		} else if strings.HasPrefix(string(key), string(folder)) {
			sizes[key] = c.size
		}
	}
	for key, size := range sizes {
		objects = append(objects, store.Object{Key: key, Size: size})
	}
	return objects, err
}
