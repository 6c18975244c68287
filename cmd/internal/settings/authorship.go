package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ohmem/cmd/internal/paths"
)

// authorship is sync.Options.Authorship.
func (v *Vault) authorship(dir string, at time.Time) (author, branch string) {
	p := v.projectNow()
	return v.author(p), v.branchAt(v.checkoutHolding(p, dir), at)
}

// projectNow returns the project as it is now, since a daemon outlives a move or a `git init`.
func (v *Vault) projectNow() *Project {
	r, _ := v.loadRecord() // without a record it is where it was found
	if root := cmp.Or(r.Root, v.Root); root != v.Root || v.repo.top == "" {
		return &Project{Root: root, repo: v.home.repositoryOf(root)}
	}
	return v.Project
}

// author asks git once for each change to its configuration, but does not see one in a file that is included.
func (v *Vault) author(p *Project) string {
	if set, _ := v.loadPreferences(); set[Author] != "" { // Settings reports what is wrong with the file
		return set[Author]
	}
	home := os.Getenv("HOME")
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")
	stamp := stampOf(p.Root, p.repo.common+"/config", cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), home+"/.gitconfig"), config+"/git/config")
	return v.userName.get(stamp, func() string {
		name, _ := git(p.Root, "config", "user.name") // it may not be set, or git may be missing
		return name
	})
}

// checkoutHolding returns the worktree that a directory is in, or else the project's checkout. It compares
// paths and nothing more, for the directory may be inside a mount that is waiting for the answer.
func (v *Vault) checkoutHolding(p *Project, dir string) repository {
	if p.repo.top == "" || dir == "" {
		return p.repo
	}
	nearest, tops := "", v.worktreeTops.get(stampOf(p.Root, p.repo.common+"/worktrees"), p.repo.worktrees)
	for _, top := range slices.Concat(tops, []string{p.repo.top}) { // a worktree may lie inside the main checkout
		if paths.Within(dir, top) && len(top) > len(nearest) {
			nearest = top
		}
	}
	if nearest == "" || nearest == p.repo.top {
		return p.repo
	}
	checkout, _ := checkoutAt(nearest)
	return checkout
}

// branchAt returns the branch that was checked out at a time, or "" if HEAD is detached or has changed since.
func (v *Vault) branchAt(r repository, at time.Time) string {
	if r.top == "" || r.bare {
		return ""
	}
	file := filepath.Join(r.dir, "HEAD")
	head, _ := read(file)
	branch, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if info, err := os.Stat(file); err != nil || !attached || info.ModTime().Truncate(time.Millisecond).After(at) {
		return ""
	}
	if branch != reftablePlaceholder {
		return branch
	}
	return v.tabledBranch.get(stampOf(r.top, r.dir+"/reftable/tables.list"), func() string {
		branch, _ := git(r.top, "branch", "--show-current")
		return branch
	})
}

// reftablePlaceholder is the branch that HEAD always names where git keeps its references in a table.
const reftablePlaceholder = ".invalid"

// answerPatience bounds how long a save waits for git, which may itself be waiting for the mount.
const answerPatience = 2 * time.Second

// A remembered answer holds for as long as its stamp does.
type remembered[T any] struct {
	mu     sync.Mutex
	stamp  string
	answer *atomic.Pointer[T] // nil inside while it is being worked out
}

// get returns the zero value while an answer is slow to come.
func (r *remembered[T]) get(stamp string, ask func() T) (none T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answer == nil || r.stamp != stamp {
		answer, done := new(atomic.Pointer[T]), make(chan struct{})
		r.stamp, r.answer = stamp, answer
		go func() {
			answer.Store(new(ask()))
			close(done)
		}()
		select {
		case <-done:
		case <-time.After(answerPatience):
		}
	}
	if answer := r.answer.Load(); answer != nil {
		return *answer
	}
	return none
}
