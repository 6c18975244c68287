package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

const (
	dotDir       = ".oharness"
	memoryDir    = dotDir + "/memory"
	identityName = "identity.local"
)

// A Project is a directory that has a memory directory, or would be given one.
type Project struct {
	Root     string // absolute and free of links; for a checkout that shares a memory, where that memory is
	Memory   string // the memory directory, absolute and free of links; it may not exist yet
	Checkout string // where the user works: Root, or its place in a linked worktree

	home *Home
	repo repository
}

// Project finds the project that dir belongs to; dir may be inside the memory directory.
// It writes nothing and does not run git.
func (h *Home) Project(dir string) (*Project, error) {
	dir, err := paths.Absolute(dir)
	if err != nil {
		return nil, err
	}
	dir, named := outsideMemory(InProject(dir))
	dir, inside := outsideMemory(InProject(paths.Resolve(dir)))
	if paths.Within(dir, h.GlobalRoot()) {
		return h.projectAt(h.GlobalRoot()), nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, hint.With(fmt.Errorf("%s is not a directory", dir), "name a project's directory")
	}
	if !named && !inside {
		dir = nearestRoot(dir)
	}
	p := h.projectAt(dir)
	if err := p.share(); err != nil {
		return nil, err
	}
	if err := p.followLink(); err != nil {
		return nil, err
	}
	if paths.Within(paths.Resolve(h.Dir), p.Memory) {
		return nil, hint.With(fmt.Errorf("the home %s is inside the memory directory", h.Dir), "set OHARNESS_HOME to another directory")
	}
	return p, nil
}

func (h *Home) projectAt(root string) *Project {
	return &Project{Root: root, Checkout: root, Memory: paths.Resolve(filepath.Join(root, memoryDir)), home: h, repo: h.repositoryOf(root)}
}

// outsideMemory turns a path into a memory directory into its project's, and says whether it did.
func outsideMemory(dir string) (string, bool) {
	project, _, found := strings.Cut(dir+"/", "/"+memoryDir+"/")
	return filepath.Clean(project + "/"), found
}

func nearestRoot(dir string) string {
	repo := findRepository(dir)
	for _, root := range paths.Upward(dir, repo.top) {
		if hasMemory(root) || slices.ContainsFunc(repo.lenders(root), hasMemory) {
			return root
		}
	}
	if repo.top != "" {
		return repo.top
	}
	return filepath.Clean(strings.TrimSuffix(dir, "/"+dotDir) + "/")
}

func hasMemory(root string) bool {
	return paths.Exists(filepath.Join(root, memoryDir)) || paths.Exists(filepath.Join(root, dotDir, identityName))
}

// followLink moves p to the project that really has its memory. A repository can carry links, so
// one that leads out of it could make any folder of the user's into notes.
func (p *Project) followLink() error {
	own := filepath.Join(p.Root, memoryDir)
	if p.Memory == own {
		return nil
	}
	dot := paths.Resolve(filepath.Join(p.Root, dotDir))
	if p.repo.top != "" && (!p.repo.holds(p.Memory) || !p.repo.holds(dot)) {
		return hint.With(fmt.Errorf("%s is linked out of its repository, to %s: %w", own, p.Memory, ErrForeign),
			"remove the link; `ohmem import DIR` brings in notes from elsewhere")
	}
	if paths.Within(dot, p.Memory) {
		return hint.With(fmt.Errorf("%s is linked to a folder that contains it", own), "remove the link")
	}
	if owner, ok := strings.CutSuffix(p.Memory, "/"+memoryDir); ok {
		p.moveTo(owner)
	}
	return nil
}

func (p *Project) moveTo(root string) {
	checkout := p.Checkout
	*p = *p.home.projectAt(root)
	p.Checkout = checkout
}

// IdentityFile is the path of the project's identity.local.
func (p *Project) IdentityFile() string { return filepath.Join(p.Root, dotDir, identityName) }

// InGit reports whether the project is in a git work tree, which that of a bare repository is not.
func (p *Project) InGit() bool { return p.repo.top != "" && !p.repo.bare }

// GitTop returns the top of the project's git repository, or "" if it is in none.
func (p *Project) GitTop() string { return p.repo.top }

// linkWorktree gives a worktree its link to the memory that it shares, which git is told to ignore
// so that `git worktree remove` still works.
func (p *Project) linkWorktree() error {
	link := filepath.Join(p.Checkout, memoryDir)
	switch {
	case p.Checkout == p.Root:
		return nil
	case hasStaleLink(p.Checkout):
		if err := os.Remove(link); err != nil && !missing(err) {
			return err
		}
	case paths.Exists(link):
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	if ignore := filepath.Join(p.Checkout, dotDir, ".gitignore"); !paths.Exists(ignore) {
		if err := os.WriteFile(ignore, []byte("/.gitignore\n/memory\n"), 0o644); err != nil {
			return err
		}
	}
	if err := os.Symlink(filepath.Join(p.Root, memoryDir), link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
