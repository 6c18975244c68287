// Package folder keeps a store in a directory, such as one on another disk or a NAS. It touches
// nothing outside that directory, and nothing inside unless the marker file is there.
package folder

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// The marker tells a store that is empty from a mount point with no disk on it.
const (
	markerName    = "ohmem-store.json"
	markerVersion = 1
	maxMarker     = 4096
)

// A Home is one user's part of a folder store.
type Home struct {
	Dir  string // absolute
	User string
}

// URL returns the one spelling of the store's address.
func (h Home) URL() string { return "file://" + store.EscapePath(h.Dir) }

// Prepare makes the directory a store, unless it is one already, and reports whether it did.
func (h Home) Prepare() (made bool, err error) {
	return await(context.Background(), shareAt(h.Dir), work, func(context.Context) (bool, error) { return h.mark() })
}

// Missing reports whether the directory has yet to be made a store.
func (h Home) Missing(ctx context.Context) (bool, error) {
	return await(ctx, shareAt(h.Dir), work, func(context.Context) (bool, error) {
		_, err := os.Lstat(filepath.Join(h.Dir, markerName))
		return err != nil, nil // Prepare reports any other cause
	})
}

func (h Home) mark() (made bool, err error) {
	marker := filepath.Join(h.Dir, markerName)
	if _, err := os.Lstat(marker); err == nil {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Join(h.Dir, store.UsersDir), 0o777); err != nil {
		return false, h.classify(err)
	}
	text := fmt.Appendf(nil, "{\"version\":%d}\n", markerVersion)
	err = renameio.WriteFile(marker, text, 0o644, renameio.WithTempDir(h.Dir))
	return err == nil, h.classify(err)
}

// Open implements store.Home.
func (h Home) Open(project string) store.Store { return h.at(store.MemoryDir(h.User, project)) }

// Projects implements store.Home.
func (h Home) Projects(ctx context.Context) ([]string, error) {
	return within(ctx, h, work, func(v visit) (projects []string, err error) {
		entries, err := fs.ReadDir(v.FS(), store.ProjectsDir(h.User))
		for _, entry := range entries {
			if entry.IsDir() {
				projects = append(projects, entry.Name())
			}
		}
		return projects, unlessMissing(err)
	})
}

// Users implements store.Home. A probe leaves a user's folder behind, so only one with a project counts.
func (h Home) Users(ctx context.Context) ([]string, error) {
	return within(ctx, h, work, func(v visit) (users []string, err error) {
		entries, err := fs.ReadDir(v.FS(), store.UsersDir)
		for _, entry := range entries {
			if projects, _ := fs.ReadDir(v.FS(), store.ProjectsDir(entry.Name())); len(projects) > 0 {
				users = append(users, entry.Name())
			}
		}
		return users, unlessMissing(err)
	})
}

// ProbeWrites implements store.Home. One swap tries all that a file system might lack: locks,
// renames and fsync.
func (h Home) ProbeWrites(ctx context.Context) error {
	dir := path.Join(store.UserDir(h.User), "probe-"+rand.Text())
	_, err := h.at(dir).Swap(ctx, "", []byte("{}"))
	cleanup := h.enter(context.WithoutCancel(ctx), func(v visit) error { return v.RemoveAll(dir) })
	if err != nil {
		return err
	}
	return cleanup
}

// within runs do inside the store, for as long as the share answers. The directory is opened afresh
// each time, so that an idle vault does not keep a disk from being unmounted.
func within[T any](ctx context.Context, h Home, e errand, do func(visit) (T, error)) (T, error) {
	share := shareAt(h.Dir)
	return await(ctx, share, e, func(ctx context.Context) (none T, err error) {
		root, err := os.OpenRoot(h.Dir)
		if err != nil {
			return none, h.absent(err)
		}
		defer root.Close()
		v := visit{root, ctx, share, e}
		marker, err := v.read(markerName, markerName, maxMarker)
		if err != nil {
			return none, cmp.Or(ctx.Err(), h.absent(err))
		}
		if err := cmp.Or(v.proceed(), h.checkMarker(marker)); err != nil {
			return none, err
		}
		result, err := do(v)
		if err != nil {
			return none, h.classify(err)
		}
		return result, nil
	})
}

// enter is within for work that has no result.
func (h Home) enter(ctx context.Context, do func(visit) error) error {
	_, err := within(ctx, h, work, func(v visit) (struct{}, error) { return struct{}{}, do(v) })
	return err
}

func (h Home) checkMarker(text []byte) error {
	var marker struct{ Version int }
	if json.Unmarshal(text, &marker) != nil || marker.Version < 1 {
		err := fmt.Errorf("%w: %s in %s is damaged", store.ErrUnreachable, markerName, h.Dir)
		return hint.With(err, "delete that file and run `ohmem login` again")
	}
	if marker.Version > markerVersion {
		err := fmt.Errorf("%w: %s has format %d, and this ohmem reads up to %d", store.ErrPolicy, h.Dir, marker.Version, markerVersion)
		return hint.With(err, "upgrade ohmem")
	}
	return nil
}

func (h Home) absent(cause error) error {
	if errors.Is(cause, fs.ErrPermission) {
		return h.classify(cause)
	}
	err := fmt.Errorf("%w: no store in %s: %s", store.ErrUnreachable, h.Dir, cause.Error()) // must not wrap ErrNotFound
	return hint.With(err, "connect or mount the disk that holds it; `ohmem login`, without --read-only, makes a new store there")
}
