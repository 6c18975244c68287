package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

const (
	cloneName    = "clone.yaml"
	cloneStaging = dotDir + ".cloning"
	cloneIgnore  = "/.gitignore\n/memory/\n/" + cloneName + "\n" + identityName + "\n*.conflict.md\n"
)

// cloneFile marks a directory as made by `ohmem clone`, and says whether its first pull has finished.
func cloneFile(root string) string { return filepath.Join(root, dotDir, cloneName) }

// A Clone is a directory that is to hold a project's notes, and nothing else of the project.
type Clone struct {
	Dir  string // absolute and free of links
	home *Home
}

// CloneAt refuses a directory that a clone must not take. One that holds an interrupted clone passes. It
// writes nothing.
func (h *Home) CloneAt(dir string) (Clone, error) {
	dir, err := paths.Absolute(dir)
	if err != nil {
		return Clone{}, err
	}
	c := Clone{paths.Resolve(InProject(dir)), h}
	for _, path := range []string{dir, c.Dir} {
		if strings.Contains(path+"/", "/"+dotDir+"/") || strings.HasPrefix(path, filepath.Join(paths.Resolve(h.Dir), "memory-")) {
			return c, hint.With(fmt.Errorf("%s is among ohmem's own files", dir), "name a directory outside %s and any project's %s", h.Dir, dotDir)
		}
	}
	if err := h.CheckLocation(); err != nil {
		return c, err
	}
	return c, c.checkFree()
}

func (c Clone) checkFree() error {
	entries, err := os.ReadDir(c.Dir)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == cloneStaging })
	started, finished := c.progress()
	switch {
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return hint.With(fmt.Errorf("cannot clone into %s: %w", c.Dir, err), "name a directory that is new or empty")
	case finished:
		return hint.With(fmt.Errorf("%s is not empty: it is a clone already", c.Dir),
			"run `ohmem -C %s sync` to bring it up to date, or name a directory that is new or empty", shell.Quote(c.Dir))
	case len(entries) > 0 && !started:
		return hint.With(fmt.Errorf("%s is not empty", c.Dir), "name a directory that is new or empty")
	}
	return nil
}

func (c Clone) progress() (started, finished bool) {
	text, _ := read(cloneFile(c.Dir)) // one that cannot be read marks no clone
	d, err := parseDocument(text)
	if text == nil || err != nil {
		return false, false
	}
	return true, d.get("finished") == "true"
}

// Earlier returns the state directories of the vaults that once stood here. A clone leaves them alone.
func (c Clone) Earlier() (states []string) {
	vaults, _ := c.home.Vaults() // the clone fails by itself in a home that cannot be read
	for _, v := range vaults {
		if v.Root == c.Dir && v.Gone {
			states = append(states, v.State)
		}
	}
	return states
}

// Start gives the directory a new vault of a project, or takes up the interrupted clone of it that is there.
func (c Clone) Start(id string, a Account) (*Project, error) {
	if _, err := projectID(id); err != nil {
		return nil, hint.With(fmt.Errorf("the store's project %q has an invalid id: %w", id, err), "choose another from `ohmem projects`")
	}
	if set := os.Getenv("OHMEM_PROJECT_ID"); set != "" && set != id {
		return nil, hint.With(fmt.Errorf("OHMEM_PROJECT_ID is %s, which would override project %s in the clone", set, id),
			"run `unset OHMEM_PROJECT_ID`, then this command again")
	}
	err := c.home.locked(func() error {
		if err := c.checkFree(); err != nil {
			return err
		}
		if started, _ := c.progress(); started {
			return c.checkSame(id, a)
		}
		return c.create(id, a)
	})
	if err != nil {
		return nil, err
	}
	return c.home.projectAt(c.Dir), nil
}

func (c Clone) checkSame(id string, a Account) error {
	i, err := loadIdentity(filepath.Join(c.Dir, dotDir, identityName))
	if err == nil && (i.values[ProjectID] != id || i.values[AccountName] != a.Name) {
		return hint.With(fmt.Errorf("%s is not empty: it holds an interrupted clone of another project or sign-in", c.Dir),
			"finish that with `ohmem -C %s sync --pull`, and name a directory that is new or empty", shell.Quote(c.Dir))
	}
	return err
}

// create puts all of .oharness in place at once. Without an id of its own from the first moment, the
// directory would be given a vault that once stood there, with its pin and its drafts.
func (c Clone) create(id string, a Account) error {
	i, err := identity{}.with(func(d *document) {
		d.set("vault_id", token())
		d.set(string(ProjectID), id)
		d.set(string(AccountName), a.Name)
	})
	if err != nil {
		return err
	}
	staging := filepath.Join(c.Dir, cloneStaging)
	if err := errors.Join(os.MkdirAll(c.Dir, 0o777), os.RemoveAll(staging)); err != nil {
		return err
	}
	if err := errors.Join(
		os.MkdirAll(filepath.Join(staging, filepath.Base(memoryDir)), 0o700),
		write(filepath.Join(staging, ".gitignore"), []byte(cloneIgnore)),
		write(filepath.Join(staging, identityName), i.text),
		markClone(filepath.Join(staging, cloneName), "false"),
	); err != nil {
		return err
	}
	return os.Rename(staging, filepath.Join(c.Dir, dotDir))
}

// Finish records that the first pull is done.
func (c Clone) Finish() error { return markClone(cloneFile(c.Dir), "true") }

func markClone(file, finished string) error {
	return editFile(file, func(d *document) error { d.set("finished", finished); return nil })
}
