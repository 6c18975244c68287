package folder

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/store"
)

const (
	tempDir       = "tmp"
	parallelSyncs = 16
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

func (f *folder) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if err := key.CheckObject(); err != nil {
		return nil, err
	}
	return within(ctx, f.home, work, func(v visit) ([]byte, error) { return v.read(f.path(key), key, limit) })
}

// Put makes key appear whole or not at all. Its bytes are durable at once, and its name by the next swap.
func (f *folder) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return f.home.enter(ctx, func(v visit) error {
		temp, name := path.Join(f.dir, tempDir, rand.Text()), f.path(key)
		err := v.create(temp, data)
		if err == nil {
			err = v.withParents(name, func() error { return v.Rename(temp, name) })
		}
		if err != nil {
			_ = v.Remove(temp) // else sweep will
			return err
		}
		f.changed(name)
		return nil
	})
}

func (f *folder) List(ctx context.Context, below store.Key) ([]store.Object, error) {
	if err := below.CheckFolder(); err != nil {
		return nil, err
	}
	return within(ctx, f.home, work, func(v visit) (objects []store.Object, err error) {
		err = fs.WalkDir(v.FS(), f.path(below), func(name string, entry fs.DirEntry, err error) error {
			key := store.Key(strings.TrimPrefix(name, f.dir+"/"))
			if err := cmp.Or(err, v.proceed()); err != nil || !entry.Type().IsRegular() || key.CheckObject() != nil {
				return unlessMissing(err)
			}
			info, err := entry.Info()
			if err == nil {
				objects = append(objects, store.Object{Key: key, Size: info.Size(), Modified: info.ModTime()})
			}
			return unlessMissing(err)
		})
		return objects, err
	})
}

func (f *folder) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	return f.home.enter(ctx, func(v visit) error {
		if err := v.Remove(f.path(key)); err != nil {
			return unlessMissing(err)
		}
		f.changed(f.path(key))
		return nil
	})
}

// changed remembers every directory above name, since any of them may be new.
func (f *folder) changed(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		f.unsynced[dir] = true
	}
}

func (f *folder) syncDirs(v visit) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for dir := range f.unsynced {
		group.Go(func() error { return v.syncDir(dir) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.unsynced = map[string]bool{}
	return nil
}

func (f *folder) Destination(context.Context) (string, error) { return f.home.URL(), nil }

func (f *folder) Close() error { return nil }
