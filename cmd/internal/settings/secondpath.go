package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// A SecondPath is a folder in the home that leads to a vault's notes, wherever the project is:
//
//	notes         a link to the memory directory; that it exists is the only record that the path is wanted
//	mount         where the daemon lays a second mount
//	mount/memory  the path itself: a link to ../notes, or while mounted the notes as a real folder
//
// However the mount ends, it uncovers the link. Only Add and Remove look under the mount point.
type SecondPath struct{ dir string }

const secondPathsDir = "memory-paths"

var secondPathForm = lazy.Regexp(`^(/.*/` + secondPathsDir + `/[^/]+)/mount/memory(/.*)?$`)

// SecondPath returns the vault's second path, which need not exist.
func (v *Vault) SecondPath() SecondPath { return v.home.secondPath(v.ID) }

// SecondPath is that of the vault that the project's identity file names, if it names one. It writes nothing.
func (p *Project) SecondPath() (SecondPath, bool) {
	i, err := loadIdentity(p.IdentityFile())
	return p.home.secondPath(i.id), err == nil && i.id != ""
}

func (h *Home) secondPath(id VaultID) SecondPath {
	dir := h.secondPathName(id)
	if inherited, err := os.Readlink(dir); err == nil {
		dir = h.secondPathName(VaultID(filepath.Base(inherited)))
	}
	return SecondPath{dir}
}

func (h *Home) secondPathName(id VaultID) string {
	return filepath.Join(paths.Resolve(h.Dir), secondPathsDir, string(id))
}

// passOnSecondPath gives a vault's second path, if it has one, to the vault that takes its place. The path
// keeps its name, which is in an agent's settings and may be in use.
func (v *Vault) passOnSecondPath(to VaultID) error {
	if path := v.SecondPath(); path.Exists() {
		return renameio.Symlink(filepath.Base(path.dir), v.home.secondPathName(to))
	}
	return nil
}

// SecondPathOf returns the second path, of any vault and home, that a path is in.
func SecondPathOf(path string) (SecondPath, bool) {
	if parts := secondPathForm().FindStringSubmatch(path); parts != nil {
		return SecondPath{parts[1]}, true
	}
	return SecondPath{}, false
}

// InProject turns a path in a second path into the same one in the memory directory, and leaves any other.
func InProject(path string) string {
	if s, ok := SecondPathOf(path); ok && s.Exists() {
		return s.Target() + strings.TrimPrefix(path, s.Memory())
	}
	return path
}

// Dir is the folder that has all of it.
func (s SecondPath) Dir() string { return s.dir }

// MountPoint is where the second mount goes.
func (s SecondPath) MountPoint() string { return filepath.Join(s.dir, "mount") }

// Memory is the path that programs are given.
func (s SecondPath) Memory() string { return filepath.Join(s.MountPoint(), "memory") }

func (s SecondPath) link() string { return filepath.Join(s.dir, "notes") }

// Target returns the memory directory that the path leads to, or "" if it does not exist.
func (s SecondPath) Target() string {
	target, _ := os.Readlink(s.link())
	return target
}

// Exists reports whether the path was added.
func (s SecondPath) Exists() bool { return s.Target() != "" }

// Add makes the path, on which nothing may be mounted.
func (s SecondPath) Add(memory string) error {
	if err := s.clear(); err != nil {
		return err
	}
	if err := os.MkdirAll(s.MountPoint(), 0o700); err != nil {
		return err
	}
	if err := os.Symlink("../notes", s.Memory()); err != nil {
		return err
	}
	return renameio.Symlink(memory, s.link())
}

// Remove takes the path away, on which nothing may be mounted.
func (s SecondPath) Remove() error {
	if err := s.clear(); err != nil {
		return err
	}
	for _, path := range []string{s.link(), s.MountPoint(), s.dir} {
		if err := os.Remove(path); err != nil && !missing(err) {
			return err
		}
	}
	_ = os.Remove(filepath.Dir(s.dir)) // it stays if another vault has a path
	return nil
}

// clear removes the link, or the empty folder that a program has made for want of it.
func (s SecondPath) clear() error {
	switch err := os.Remove(s.Memory()); {
	case errors.Is(err, fs.ErrExist):
		return hint.With(fmt.Errorf("%s should lead to the notes, but is a folder with files of its own", s.Memory()),
			"bring them in with `ohmem import %s`, remove that folder, and try again", shell.Quote(s.Memory()))
	case !missing(err):
		return err
	}
	return nil
}

// follow makes a path that exists lead to where the memory directory is now.
func (s SecondPath) follow(memory string) error {
	if target := s.Target(); target == "" || target == memory {
		return nil
	}
	if err := renameio.Symlink(memory, s.link()); err != nil {
		return fmt.Errorf("cannot point %s at the moved project: %w", s.Memory(), err)
	}
	return nil
}

// Checkouts returns the project's places in all the checkouts of its repository. Some may be listed twice.
func (p *Project) Checkouts() []string {
	places := []string{p.Checkout, p.Root}
	if r := p.repo; r.top != "" {
		for _, top := range append([]string{r.anchor().top}, r.worktrees()...) {
			places = append(places, r.in(top, p.Root))
		}
	}
	return places
}
