package settings

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestTheAuthorAndBranchFollowGitAndTheWritersWorktree(t *testing.T) {
	w := newWorld(t)
	w.sh(`git init -qb trunk p; cd p; git commit -q --allow-empty -m first; git config user.name Ada
		git worktree add -qb inner sub/inner; git worktree add -qb outer ../outer; git worktree add -q --detach ../detached`)
	v := w.vault("p")
	byline := func(dir string, at time.Time) string {
		author, branch := v.authorship(w.path(dir), at)
		return author + "@" + branch
	}
	for dir, branch := range map[string]string{"p": "trunk", "p/sub": "trunk", "p/sub/inner/x": "inner", "outer": "outer", "outer2": "trunk", "detached": ""} {
		equal(t, dir, byline(dir, time.Now()), "Ada@"+branch)
	}
	runs := w.countGit()
	equal(t, "before the branch was checked out", byline("p", time.Now().Add(-time.Hour)), "Ada@")
	equal(t, "runs of git", runs(), 0)
	w.sh(`cd p; git config user.name "Ada L"; git checkout -qb topic/one`)
	equal(t, "after changes", byline("p", time.Now()), "Ada L@topic/one")
	w.ok(v.Set(Author, "A: #1"))
	equal(t, "with the setting", byline("p", time.Now()), "A: #1@topic/one")
}

func TestPreferencesStayOutOfTheFileThatEarlierVersionsRead(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir p")
	v := w.vault("p")
	w.ok(v.Set(Attribution, "off"))
	if !w.settings(v).Anonymous || strings.Contains(w.read(identityPath), "attribution") {
		t.Errorf("the identity file is %q", w.read(identityPath))
	}
	if err := v.Set(Author, "two\nlines"); !errors.Is(err, ErrUsage) {
		t.Errorf("two lines give %v", err)
	}
	for _, broken := range []string{"", "sync.attribution: maybe", "sync.merge: auto"} {
		w.ok(write(v.preferencesFile(), []byte(broken+"\n")))
		if _, err := v.Settings(); err == nil || !strings.Contains(err.Error(), "settings.yaml") {
			t.Errorf("with %q the error is %v", broken, err)
		}
	}
}
