package sync

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	gosync "sync"
	"sync/atomic"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/replica"
)

// A directory is the memory directory, which may be missing at the start, or be removed later. Its
// absence deletes no note, so an empty one gets its name only once the baselines are gone.
type directory struct {
	mu gosync.Mutex
	*disk.Dir
	path    string
	unnamed string // where an empty one waits to be installed

	current atomic.Pointer[disk.Dir] // Dir, for those who cannot wait for mu
}

func openDirectory(path string) (*directory, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	d := &directory{path: path}
	return d, d.open()
}

func (d *directory) open() error {
	dir, err := disk.Open(d.path)
	if _, absent := os.Lstat(d.path); errors.Is(absent, fs.ErrNotExist) {
		d.unnamed = filepath.Join(filepath.Dir(d.path), "."+filepath.Base(d.path)+".new")
		if err = os.Mkdir(d.unnamed, 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			dir, err = disk.Open(d.unnamed)
		}
	}
	if err == nil {
		d.Dir = dir
		d.current.Store(dir)
	}
	return err
}

// where returns the directory's path, which changes if its project is moved.
func (d *directory) where() string { return cmp.Or(d.current.Load().Path(), d.path) }

func (d *directory) install(r *replica.Replica) error {
	if err := r.Relocate(d.Dir); err != nil || d.unnamed == "" {
		return err
	}
	defer func() { d.unnamed = "" }()
	return os.Rename(d.unnamed, d.path)
}

// follow goes from a directory that was removed or moved aside to whatever has its name now, or makes it
// anew. If its parent has gone too, or is another's, it went with its project, and is kept.
func (d *directory) follow(r *replica.Replica, belongs func() bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	old := d.Dir
	if _, err := os.Stat(filepath.Dir(d.path)); err != nil || old.IsAt(d.path) || belongs != nil && !belongs() {
		return nil
	}
	if d.open() != nil {
		d.unnamed = ""
		return disk.ErrGone
	}
	return errors.Join(d.install(r), old.Close())
}

func (d *directory) close() error {
	if d.Dir == nil {
		return nil
	}
	return d.Close()
}
