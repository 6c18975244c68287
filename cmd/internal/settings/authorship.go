package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ohmem/cmd/internal/paths"
)

// authorship is sync.Options.Authorship.
func (v *Vault) authorship(dir string, at time.Time) (author, branch string) {
	p := v.projectNow()
	return v.author(p), p.repo.checkoutHolding(dir).branchAt(at)
}

// projectNow returns the project as it is now, since a daemon outlives a move or a `git init`.
func (v *Vault) projectNow() *Project {
	r, _ := v.loadRecord() // without a record it is where it was found
	if root := cmp.Or(r.Root, v.Root); root != v.Root || v.repo.top == "" {
		return &Project{Root: root, repo: findRepository(root)}
	}
	return v.Project
}

// A gitUser is git's user.name, and the state of the files that it was read from.
type gitUser struct{ stamp, name string }

// author asks git once for each change to its configuration, but does not see one in a file that is included.
func (v *Vault) author(p *Project) string {
	if set, _ := v.loadPreferences(); set[Author] != "" { // Settings reports what is wrong with the file
		return set[Author]
	}
	home := os.Getenv("HOME")
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")
	stamp := stampOf(p.Root, p.repo.common+"/config", cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), home+"/.gitconfig"), config+"/git/config")
	known := v.gitUser.Load()
	if known == nil || known.stamp != stamp {
		name, _ := git(p.Root, "config", "user.name") // it may not be set, or git may be missing
		known = &gitUser{stamp, name}
		v.gitUser.Store(known)
	}
	return known.name
}

// checkoutHolding returns the worktree that a directory is in, or else r. It compares paths and nothing
// more, for the directory may be inside a mount that is waiting for the answer.
func (r repository) checkoutHolding(dir string) repository {
	if r.top == "" || dir == "" {
		return r
	}
	nearest := ""
	for _, top := range append(r.worktrees(), r.top) { // a worktree may lie inside the main checkout
		if paths.Within(dir, top) && len(top) > len(nearest) {
			nearest = top
		}
	}
	if nearest == "" || nearest == r.top {
		return r
	}
	checkout, _ := checkoutAt(nearest)
	return checkout
}

// branchAt returns the branch that was checked out at a time, or "" if HEAD is detached or has changed since.
func (r repository) branchAt(at time.Time) string {
	if r.top == "" || r.bare {
		return ""
	}
	file := filepath.Join(r.dir, "HEAD")
	head, _ := read(file)
	branch, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if info, err := os.Stat(file); err != nil || !attached || info.ModTime().Truncate(time.Millisecond).After(at) {
		return ""
	}
	if branch == reftablePlaceholder {
		branch, _ = git(r.top, "branch", "--show-current")
	}
	return branch
}

// reftablePlaceholder is the branch that HEAD always names where git keeps its references in a table.
const reftablePlaceholder = ".invalid"
