// Package folder keeps a store in a directory, such as one on another disk or a NAS. It touches
// nothing outside that directory, and nothing inside unless the marker file is there.
package folder

import (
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
	marker := filepath.Join(h.Dir, markerName)
	if _, err := os.Lstat(marker); err == nil {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Join(h.Dir, "users"), 0o777); err != nil {
		return false, h.classify(err)
	}
	text := fmt.Appendf(nil, "{\"version\":%d}\n", markerVersion)
	err = renameio.WriteFile(marker, text, 0o644, renameio.WithTempDir(h.Dir))
	return err == nil, h.classify(err)
}

// Open implements store.Home.
func (h Home) Open(project string) store.Store { return h.at(store.MemoryDir(h.User, project)) }

// Projects implements store.Home.
func (h Home) Projects(ctx context.Context) (projects []string, err error) {
	err = h.enter(ctx, func(root *os.Root) error {
		entries, err := fs.ReadDir(root.FS(), store.ProjectsDir(h.User))
		for _, entry := range entries {
			if entry.IsDir() {
				projects = append(projects, entry.Name())
			}
		}
		return unlessMissing(err)
	})
	return projects, err
}

// ProbeWrites implements store.Home. One swap tries all that a file system might lack: locks,
// renames and fsync.
func (h Home) ProbeWrites(ctx context.Context) error {
	dir := path.Join(store.UserDir(h.User), "probe-"+rand.Text())
	_, err := h.at(dir).Swap(ctx, "", []byte("{}"))
	cleanup := h.enter(context.WithoutCancel(ctx), func(root *os.Root) error { return root.RemoveAll(dir) })
	if err != nil {
		return err
	}
	return cleanup
}

// enter runs do inside the store. The directory is opened afresh each time, so that an idle vault
// does not keep a disk from being unmounted.
func (h Home) enter(ctx context.Context, do func(*os.Root) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return h.absent(err)
	}
	defer root.Close()
	marker, err := readFile(root, markerName, markerName, maxMarker)
	if err != nil {
		return h.absent(err)
	}
	if err := h.checkMarker(marker); err != nil {
		return err
	}
	return h.classify(do(root))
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
