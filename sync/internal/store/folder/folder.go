package folder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"ohmem/sync/internal/store"
)

// folder is the Store of one project.
type folder struct {
	home Home
	dir  string // from the top of the store

	mu       sync.Mutex
	unsynced map[string]bool // directories whose entries changed since the last swap
}

func (h Home) at(dir string) *folder {
	return &folder{home: h, dir: dir, unsynced: map[string]bool{}}
}

func (f *folder) path(key store.Key) string { return path.Join(f.dir, string(key)) }

func tagOf(manifest []byte) store.ETag {
	return store.ETag(fmt.Sprintf("%x", sha256.Sum256(manifest)))
}

func (f *folder) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	data, err := f.read(ctx, store.ManifestKey, store.MaxManifest)
	if err != nil {
		return nil, "", err
	}
	tag := tagOf(data)
	if tag == known {
		return nil, known, store.ErrNotModified
	}
	return data, tag, nil
}

func (f *folder) Swap(ctx context.Context, old store.ETag, manifest []byte) (store.ETag, error) {
	if err := store.ManifestKey.CheckSize(int64(len(manifest)), store.MaxManifest); err != nil {
		return "", err
	}
	err := f.home.enter(ctx, func(root *os.Root) error {
		if err := f.syncDirs(root); err != nil { // objects must outlast a crash before a manifest names them
			return err
		}
		held, err := lock(ctx, root, f.path(lockName))
		if err != nil {
			return err
		}
		defer held.Close()
		return f.replaceManifest(root, old, manifest)
	})
	if err != nil {
		return "", err
	}
	return tagOf(manifest), nil
}

// replaceManifest runs under the lock.
func (f *folder) replaceManifest(root *os.Root, old store.ETag, manifest []byte) error {
	var current store.ETag
	switch data, err := readFile(root, f.path(store.ManifestKey), store.ManifestKey, store.MaxManifest); {
	case err == nil:
		current = tagOf(data)
	case !errors.Is(err, store.ErrNotFound):
		return err
	}
	if current != old {
		return store.ErrRace
	}
	if err := f.write(root, store.ManifestKey, manifest); err != nil {
		return err
	}
	f.sweep(root)
	return f.syncDirs(root)
}

func (f *folder) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if err := key.CheckObject(); err != nil {
		return nil, err
	}
	return f.read(ctx, key, limit)
}

func (f *folder) read(ctx context.Context, key store.Key, limit int64) (data []byte, err error) {
	err = f.home.enter(ctx, func(root *os.Root) error {
		data, err = readFile(root, f.path(key), key, limit)
		return err
	})
	return data, err
}

func (f *folder) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return f.home.enter(ctx, func(root *os.Root) error { return f.write(root, key, data) })
}

func (f *folder) List(ctx context.Context, below store.Key) (objects []store.Object, err error) {
	if err := below.CheckFolder(); err != nil {
		return nil, err
	}
	visit := func(name string, entry fs.DirEntry, err error) error {
		key := store.Key(strings.TrimPrefix(name, f.dir+"/"))
		if err != nil || !entry.Type().IsRegular() || key.CheckObject() != nil {
			return unlessMissing(err)
		}
		info, err := entry.Info()
		if err == nil {
			objects = append(objects, store.Object{Key: key, Size: info.Size(), Modified: info.ModTime()})
		}
		return unlessMissing(err)
	}
	err = f.home.enter(ctx, func(root *os.Root) error { return fs.WalkDir(root.FS(), f.path(below), visit) })
	return objects, err
}

func (f *folder) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return f.home.enter(ctx, func(root *os.Root) error {
		if err := root.Remove(f.path(key)); err != nil {
			return unlessMissing(err)
		}
		f.changed(f.path(key))
		return nil
	})
}

func (f *folder) Destination(context.Context) (string, error) { return f.home.URL(), nil }

func (f *folder) Close() error { return nil }
