package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"ohmem/cmd/internal/paths"
)

// A repository is a git checkout, found without running git. The zero value is none.
type repository struct {
	top    string // the top of the work tree
	dir    string // its git directory
	common string // the git directory that worktrees share
}

func findRepository(dir string) repository {
	for _, top := range paths.Upward(dir, "") {
		gitDir := filepath.Join(top, ".git")
		if linked, ok := pointer(gitDir, "gitdir:"); ok {
			gitDir = linked
		} else if !paths.Exists(filepath.Join(gitDir, "HEAD")) {
			continue
		}
		if common, ok := pointer(filepath.Join(gitDir, "commondir"), ""); ok {
			return repository{top, gitDir, common}
		}
		return repository{top, gitDir, gitDir}
	}
	return repository{}
}

// pointer reads one of the files in which git names another directory.
func pointer(file, prefix string) (string, bool) {
	text, _ := read(file)
	path, ok := strings.CutPrefix(string(text), prefix)
	path = strings.TrimSpace(path)
	if !ok || path == "" {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return paths.Resolve(path), true
}

// inMainCheckout returns what stands for a linked worktree's dir in the main checkout, if there is one.
func (r repository) inMainCheckout(dir string) (string, bool) {
	if r.dir == r.common || filepath.Base(r.common) != ".git" {
		return "", false
	}
	return filepath.Join(filepath.Dir(r.common), strings.TrimPrefix(dir, r.top)), true
}

// historyStamp changes whenever the project's origin may have, so git need not be asked again while
// it stays the same. Git makes each such change by renaming a file into one of these places.
func (p *Project) historyStamp() string {
	r := p.repo
	return p.stamp(r.dir, r.dir+"/logs/HEAD", r.common, r.common+"/refs/heads", r.common+"/refs/remotes/origin", r.common+"/reftable")
}

// indexStamp changes whenever git may have begun to track a file.
func (p *Project) indexStamp() string { return p.stamp(p.repo.dir + "/index") }

func (p *Project) stamp(paths ...string) string {
	if !p.InGit() {
		return "none"
	}
	stamp := []byte(p.Root)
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
