// Package tracked tells what git has done to the notes of a project, from the traces that it leaves in the
// project's repository: the lock on its index, the index, its objects and the log of HEAD. It changes
// nothing, and never has git look at the notes themselves, which may be behind a mount that waits for it.
//
// Without a mount the traces can mislead. These changes of git's pass for the user's:
//   - the removal by `git reset --hard` of a note that was staged and never committed;
//   - a removal by `git restore --source` without --staged;
//   - a removal that the user commits after `git merge --squash` or `git revert --no-commit`;
//   - `git stash pop`, and `git apply` without --index, which a mount does not recognise either;
//   - `git restore` of uncommitted lines, if the note is edited and staged before ohmem runs.
//
// A user's save passes for git's if it replaces the file with a text that git already had, or if it is
// committed and rebased before ohmem runs.
package tracked

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// patience bounds one query, since the vault's mutex is held meanwhile.
const patience = 10 * time.Second

// Notes is git's view of one memory directory. Paths are relative to that, and times are nanoseconds by the
// disk's clock. Outside a repository, or where git fails, git has done nothing. It is not safe for
// concurrent use.
type Notes struct {
	where func() string
	warn  func(error)
	last  *view
}

// New returns the view of a directory, which may move.
func New(where func() string, warn func(error)) *Notes { return &Notes{where: where, warn: warn} }

// Busy reports whether git is changing the checkout now. It runs no program.
func (n *Notes) Busy() bool {
	r, found := find(n.where())
	_, err := os.Lstat(filepath.Join(r.dir, "index.lock"))
	return found && err == nil
}

// Knows reports whether git tracks a file, or did in one of the latest commits that were checked out.
func (n *Notes) Knows(path string) bool {
	v := n.view()
	if _, tracked := v.index()[path]; tracked {
		return true
	}
	_, lately := v.left()[path]
	return lately
}

// TracksAny reports whether git tracks any of the files.
func (n *Notes) TracksAny() bool { return len(n.view().index()) > 0 }

// A State is what a file held, and since when. A file that was absent counts as empty.
type State struct {
	Text     []byte
	Modified int64
}

// Wrote reports whether git had a hand in taking a file from one state to another.
func (n *Notes) Wrote(path string, was, now State) bool {
	v := n.view()
	e, tracked := v.index()[path]
	if !tracked {
		return false
	}
	if e.unmerged || e.replaces(was) && !v.tookFromFile(e) || v.written()[path].replaces(was) {
		return true
	}
	// `git restore --source` changes neither the index nor HEAD, but git had the text before the file did.
	present := entry{blob: e.nameFor(now.Text), modified: now.Modified}
	return !v.tookFromFile(present) && v.stamp.had(path, present.blob)
}

// Removed reports whether git has given up a file that was there at a time, other than by committing its
// absence.
func (n *Notes) Removed(path string, since int64) bool {
	v := n.view()
	e, tracked := v.index()[path]
	return e.sparse || !tracked && v.left()[path] > since
}

// view returns what is known of the repository as it is now. Git is asked again only after it has moved.
func (n *Notes) view() *view {
	r, found := find(n.where())
	if !found {
		return emptyView()
	}
	if stamp := r.stamp(); n.last == nil || n.last.stamp != stamp {
		n.last = newView(r, stamp, n.warn)
	}
	return n.last
}

// A repository is the checkout that a memory directory lies in.
type repository struct {
	top    string
	dir    string // the checkout's own git directory
	memory string // relative to top
}

func find(memory string) (repository, bool) {
	for top := filepath.Dir(memory); ; top = filepath.Dir(top) {
		dir := filepath.Join(top, ".git")
		if link, err := os.ReadFile(dir); err == nil {
			if dir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(dir) {
				dir = filepath.Join(top, dir)
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil {
			relative, _ := filepath.Rel(top, memory)
			return repository{top, dir, relative}, true
		}
		if top == filepath.Dir(top) {
			return repository{}, false
		}
	}
}

// A stamp changes whenever git's view of the notes may have.
type stamp struct {
	repository
	index, log int64
}

func (r repository) stamp() stamp { return stamp{r, r.modified("index"), r.modified("logs/HEAD")} }

func (r repository) modified(file string) int64 {
	if info, err := os.Stat(filepath.Join(r.dir, file)); err == nil {
		return info.ModTime().UnixNano()
	}
	return 0
}

// git runs a query. The settings that are turned off would have it examine the files. A hook that calls
// ohmem passes on variables that name its own repository and index, so those are dropped.
func (r repository) git(input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-C", r.top, "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false", "-c", "log.showSignature=false",
	}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG")
	}), "GIT_NO_LAZY_FETCH=1")
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &complaint, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cannot tell what git has done to the notes: git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}
