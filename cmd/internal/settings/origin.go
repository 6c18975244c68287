package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ohmem/sync"
	"ohmem/sync/hint"
)

type originKind string

const (
	outsideGit   originKind = "directory"
	wholeHistory originKind = "git"
	shallowClone originKind = "shallow"
	noCommits    originKind = "empty"
	unreadable   originKind = "unreadable"
)

// An origin is what a project's id is derived from.
type origin struct {
	Kind   originKind `yaml:"kind"`
	Commit string     `yaml:"root_commit,omitempty"`
	Remote string     `yaml:"remote,omitempty"`  // a digest of origin's URL, which may hold a password
	Below  string     `yaml:"below,omitempty"`   // the project's path in its repository
	Reason string     `yaml:"failure,omitempty"` // why git could not say
	Stamp  string     `yaml:"stamp"`             // of the repository, when this was true
}

// origin asks git, if the project is in a repository.
func (p *Project) origin() origin {
	o := origin{Kind: outsideGit, Stamp: p.historyStamp()}
	if p.repo.top == "" {
		return o
	}
	o.Below = p.below()
	if url, _ := git(p.Root, "config", "--get", "remote.origin.url"); url != "" {
		o.Remote = digest(url)
	}
	var err error
	o.Commit, err = p.rootCommit()
	switch {
	case errors.Is(err, errNo):
		o.Kind = noCommits
	case err != nil:
		o.Kind, o.Reason = unreadable, err.Error()
	case p.repo.cutOffAt(o.Commit):
		o.Kind, o.Commit = shallowClone, ""
	default:
		o.Kind = wholeHistory
	}
	return o
}

// below returns the project's path in its repository.
func (p *Project) below() string {
	return norm.NFC.String(strings.Trim(strings.TrimPrefix(p.Root, p.repo.top), "/"))
}

// rootCommit follows first parents from the default branch, so that neither an orphan branch nor a
// history merged in later changes the answer.
func (p *Project) rootCommit() (string, error) {
	for _, ref := range []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD"} {
		root, err := git(p.Root, "rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", ref, "--")
		if root != "" || err != nil {
			return root, err
		}
	}
	return "", errNo
}

// cutOffAt reports whether a commit only looks like a root because its parents were not fetched.
func (r repository) cutOffAt(commit string) bool {
	shallow, _ := os.ReadFile(filepath.Join(r.common, "shallow"))
	return strings.Contains(string(shallow), commit)
}

// projectID derives the id of the project at root, or says why the user must give one.
func (o origin) projectID(h *Home, root string) (string, error) {
	const choose = "give it an id with `ohmem config project_id ID`"
	if root == h.GlobalRoot() {
		return GlobalID, nil
	}
	switch o.Kind {
	case wholeHistory:
		if o.Below == "" {
			return o.Commit, nil
		}
		return o.Commit + "-" + digest(o.Below), nil
	case outsideGit:
		machine, err := h.loadMachine()
		return "local-" + digest(machine.ID+"\x00"+hostname()+"\x00"+root), err
	case shallowClone:
		return "", hint.With(fmt.Errorf("%w: a shallow clone lacks the first commit, which gives the project its id", sync.ErrDecision), "run `git fetch --unshallow`, or %s", choose)
	case noCommits:
		return "", hint.With(fmt.Errorf("%w: a repository with no commits has no project id", sync.ErrDecision), "make the first commit, or %s", choose)
	}
	return "", hint.With(fmt.Errorf("%w: git cannot tell which project this is: %s", sync.ErrDecision, o.Reason), "%s, or %s", gitRemedy(root, o.Reason), choose)
}

// continues reports whether the project at a path is the one that was there before. When in doubt it
// says no, since a wrong yes would mix two projects' notes.
func (p *Project) continues(before, now origin) bool {
	switch {
	case before.Kind == outsideGit || now.Kind == outsideGit:
		return before.Kind == now.Kind
	case before.Below != now.Below:
		return false
	case before.Commit != "" && before.Commit == now.Commit:
		return true
	case before.Commit != "" && now.Commit != "": // rewritten here, or another repository?
		_, err := git(p.Root, "cat-file", "-e", before.Commit)
		return err == nil
	}
	return before.Remote == now.Remote && (cmp.Or(before.Commit, before.Remote) == "" || now.Remote != "")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
