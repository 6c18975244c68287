package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"ohmem/cmd/internal/shell"
)

// historyStamp changes whenever the project's origin may have, so git need not be asked again while
// it stays the same. Git makes each such change by renaming a file into one of these places.
func (p *Project) historyStamp() string {
	r := p.repo
	return p.stamp(r.dir, r.dir+"/logs/HEAD", r.common, r.common+"/refs/heads", r.common+"/refs/remotes/origin", r.common+"/reftable")
}

// indexStamp changes whenever git may have begun to track a file.
func (p *Project) indexStamp() string { return p.stamp(p.repo.dir + "/index") }

func (p *Project) stamp(paths ...string) string {
	if p.repo.top == "" {
		return "none"
	}
	return stampOf(p.Root, paths...)
}

// stampOf changes when a project moves, or any of some files is written, made or removed.
func stampOf(root string, paths ...string) string {
	stamp := []byte(root)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Appendln(stamp, info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
		}
	}
	return digest(string(stamp))
}

// errNo is git's exit status 1, by which a query answers no.
var errNo = errors.New("git found nothing")

// git runs a query in dir. A hook that calls ohmem passes on variables that name its own repository
// and index, so those are dropped.
func git(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "--no-replace-objects", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG")
	}), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_DISCOVERY_ACROSS_FILESYSTEM=1", "GIT_GRAFT_FILE="+os.DevNull+"/none")
	cmd.Dir, cmd.Env = "/", append(cmd.Env, "PWD=/") // git examines where it starts, which may be a mount that does not answer
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.ExitCode() == 1 {
			return "", errNo
		}
		first, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, first)
	}
	return strings.TrimSpace(string(out)), err
}

// gitRemedy returns the step after which git will answer in dir, given how it failed there.
func gitRemedy(dir, failure string) string {
	switch {
	case strings.Contains(failure, exec.ErrNotFound.Error()):
		return "install git"
	case strings.Contains(failure, "dubious ownership"), strings.Contains(failure, "unsafe repository"):
		return "if you trust the repository's owner, run `git config --global --add safe.directory " + shell.Quote(findRepository(dir).top) + "`"
	case strings.Contains(failure, "safe.bareRepository"):
		return "in a worktree, run `ohmem config project_id $(git rev-list --first-parent --max-parents=0 HEAD)`"
	}
	return "fix the repository so that `git log` works here"
}
