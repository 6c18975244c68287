package sim

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ohmem/sync/internal/store"
)

// A bucket is what the store holds.
type bucket struct {
	manifest []byte
	tag      store.ETag
	objects  map[store.Key][]byte
	carried  acts // what a completed sync has put here
}

func (b bucket) clone() bucket {
	b.objects = maps.Clone(b.objects)
	return b
}

// A client is the store as one process reaches it. Before and after each request takes effect, the
// script can have anything else happen.
type client struct {
	p   *process
	url string
}

func (c client) request(ctx context.Context, verb string, key store.Key, effect func(*bucket) error) error {
	m, writes := c.p.m, verb == "put" || verb == "delete" || verb == "swap"
	if c.p.pause(ctx); ctx.Err() != nil {
		return ctx.Err()
	}
	if c.p.dead {
		return store.ErrUnreachable
	}
	m.checkAllowed(c.url, verb, writes)
	m.detail(verb, string(key))
	mishap := m.mishap(verb, writes)
	if mishap == late || mishap == stranded {
		m.inFlight = append(m.inFlight, effect)
	}
	if mishap != plain && mishap != unanswered {
		return store.ErrUnreachable
	}
	err := effect(&m.bucket)
	if c.p.pause(ctx); mishap == unanswered || c.p.dead {
		return store.ErrUnreachable
	}
	return err
}

func (c client) Manifest(ctx context.Context, known store.ETag) (data []byte, tag store.ETag, err error) {
	err = c.request(ctx, "read", "", func(b *bucket) error {
		switch b.tag {
		case "":
			return store.ErrNotFound
		case known:
			return store.ErrNotModified
		}
		data, tag = b.manifest, b.tag
		return nil
	})
	return data, tag, err
}

func (c client) Swap(ctx context.Context, old store.ETag, manifest []byte) (tag store.ETag, err error) {
	c.p.m.checkWithheld(old, manifest)
	err = c.request(ctx, "swap", "", func(b *bucket) error {
		// Rule: The manifest is replaced by compare-and-swap.
		if b.tag != old {
			return store.ErrRace
		}
		c.p.m.swaps++
		c.p.m.renamed = c.p.m.renamed || bytes.Contains(manifest, []byte(`"kind":"purge","supersedes"`))
		tag = store.ETag(strconv.Itoa(c.p.m.swaps))
		b.manifest, b.tag = manifest, tag
		return nil
	})
	return tag, err
}

func (c client) Get(ctx context.Context, key store.Key, _ int64) (data []byte, err error) {
	err = c.request(ctx, "get", key, func(b *bucket) error {
		if data = b.objects[key]; data == nil {
			return store.ErrNotFound
		}
		return nil
	})
	return data, err
}

func (c client) Put(ctx context.Context, key store.Key, data []byte) error {
	return c.request(ctx, "put", key, func(b *bucket) error {
		b.objects[key] = append([]byte{}, data...)
		return nil
	})
}

func (c client) List(ctx context.Context, folder store.Key) (objects []store.Object, err error) {
	err = c.request(ctx, "list", folder, func(b *bucket) error {
		for _, key := range slices.Sorted(maps.Keys(b.objects)) {
			if strings.HasPrefix(string(key), string(folder)) {
				objects = append(objects, store.Object{Key: key, Size: int64(len(b.objects[key]))})
			}
		}
		return nil
	})
	return objects, err
}

func (c client) Delete(ctx context.Context, key store.Key) error {
	return c.request(ctx, "delete", key, func(b *bucket) error {
		delete(b.objects, key)
		return nil
	})
}

func (c client) Destination(context.Context) (string, error) { return c.url, nil }

func (c client) Close() error { return nil }
