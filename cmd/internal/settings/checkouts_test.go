package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	bareWithWorktrees = "repo o; git clone -q --bare o r.git; git -C r.git worktree add -q ../a main; git -C r.git worktree add -q ../b\n"
	withSubmodule     = "repo o; repo p; git -C p -c protocol.file.allow=always submodule -q add ../o lib/m; commit p submodule\n"
	separateGitDir    = "repo p; git -C p init -q --separate-git-dir ../r.git; git -C p worktree add -q ../a\n"
)

func TestEveryPlaceInARepositoryFindsOneVault(t *testing.T) {
	for name, layout := range map[string]struct{ script, places, root string }{
		"a bare repository":       {bareWithWorktrees + "mkdir a/src", "a/src b r.git r.git/refs", "r.git"},
		"a bare one in a project": {"repo .; " + bareWithWorktrees, "a b r.git", "r.git"},
		"the .bare layout": {`repo o; git clone -q --bare o p/.bare; echo 'gitdir: ./.bare' >p/.git
			git -C p worktree add -q a main; git -C p worktree add -q ../b`, "p/a b p p/.bare", "p"},
		"a bare .git":              {"repo o; git clone -q --bare o p/.git; git -C p worktree add -q a main", "p/a p p/.git", "p"},
		"worktrees in and outside": {"repo p; git -C p worktree add -q trees/a; git -C p worktree add -q ../b", "p/trees/a b p p/.git/worktrees/b p/.git/refs", "p"},
		"moved worktrees":          {"repo p; git -C p worktree add -q ../x; git -C p worktree add -q ../y; git -C p worktree move ../x ../a; mv y b", "a b p", "p"},
		"a separate git directory": {separateGitDir, "p a r.git", "p"},
		"its worktree first":       {separateGitDir, "a p r.git", "r.git"},
		"one that is named .git":   {"mkdir x; repo p; git -C p init -q --separate-git-dir ../x/.git; git -C p worktree add -q ../a", "p a", "p"},
		"a linked .git":            {"repo p; mv p/.git r.git; ln -s ../r.git p/.git; git -C p worktree add -q ../a", "p a", "p"},
		"a submodule by itself":    {withSubmodule + "git -C p/lib/m worktree add -q ../../../a", "a p/lib/m p/.git/modules/lib/m", "p/lib/m"},
		"a submodule of a project": {withSubmodule + "git -C p/lib/m worktree add -q ../../../a", "p p/lib/m a p/.git/modules/lib/m", "p"},
		"a submodule in a worktree": {withSubmodule + "git -C p worktree add -q ../a; git -C a -c protocol.file.allow=always submodule -q update --init",
			"a/lib/m p/lib/m", "p/lib/m"},
		"a project's submodule in a worktree": {withSubmodule + "git -C p worktree add -q ../a; git -C a -c protocol.file.allow=always submodule -q update --init",
			"p a/lib/m a", "p"},
		"links to checkouts": {bareWithWorktrees + "ln -s a one; ln -s . here", "one here/b here/r.git", "r.git"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh(layout.script)
			places := strings.Fields(layout.places)
			first := w.vault(places[0])
			equal(t, "the project", first.Root, w.path(layout.root))
			equal(t, "the project id", w.settings(first).Project, w.sh("git -C "+places[0]+" rev-list --max-parents=0 HEAD"))

			path := os.Getenv("PATH")
			t.Setenv("PATH", "")
			t.Setenv("GIT_DIR", w.path("elsewhere"))
			for _, place := range append(places, places...) { // the second time, the links are there
				v := w.vault(place)
				equal(t, "the vault in "+place, v.ID, first.ID)
				equal(t, "the vault through its checkout's memory", w.vault(strings.TrimPrefix(filepath.Join(v.Checkout, memoryDir), w.dir)).ID, first.ID)
				w.ok(v.SecondVault())
			}
			t.Setenv("PATH", path)
			equal(t, "the identity files", w.sh("find . -path '*/.oharness/identity.local'"), "./"+layout.root+"/.oharness/identity.local")
		})
	}
}

func TestABareRepositorysMemoryOutlastsItsWorktrees(t *testing.T) {
	w := newWorld(t)
	w.sh(bareWithWorktrees)
	id := w.vault("a").ID
	w.vault("b")
	w.sh(`mkdir r.git/.oharness/memory; echo kept >a/.oharness/memory/a.md
		git -C r.git worktree remove ../a; git -C r.git worktree remove ../b; git -C r.git gc -q; git -C r.git worktree add -q ../c`)
	equal(t, "the vault", w.vault("c").ID, id)
	equal(t, "the note", w.read("c/.oharness/memory/a.md"), "kept\n")
}

func TestAWorktreesOwnVaultIsKeptAndLent(t *testing.T) {
	w := newWorld(t)
	w.sh(bareWithWorktrees + "mkdir -p b/.oharness/memory")
	id := w.vault("b").ID
	equal(t, "the vault in the other worktree", w.vault("a").ID, id)
	w.sh("git -C b clean -qfdx; rm -rf b/.oharness")
	equal(t, "the vault after a clean", w.vault("a").ID, id)
	equal(t, "where it is", w.vault("b").Root, w.path("b"))
}

func TestASubmodulesOwnVaultIsKept(t *testing.T) {
	w := newWorld(t)
	w.sh(withSubmodule + "mkdir -p p/.oharness/memory p/lib/m/.oharness/memory")
	id := w.vault("p/lib/m").ID
	w.sh("git -C p/lib/m clean -qfdx")
	if v := w.vault("p/lib/m"); v.ID != id || w.vault("p").ID == id {
		t.Errorf("after a clean the submodule uses the vault of %s", v.Root)
	}
}

func TestVaultsInTwoCheckoutsAreToldOfEachOther(t *testing.T) {
	for name, script := range map[string]string{
		"a main checkout":          "repo p; git -C p worktree add -q ../a",
		"a bare repository":        bareWithWorktrees + "git -C r.git worktree move ../b ../p",
		"a separate git directory": separateGitDir,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh(script + "\nmkdir -p p/.oharness/memory a/.oharness/memory")
			p, a := w.vault("p"), w.vault("a")
			w.explains(p.SecondVault(), nil, a.Root)
			w.explains(a.SecondVault(), nil, p.Root, "unmount the notes of "+a.Root)

			w.sh("mv a/.oharness aside")
			equal(t, "the vault once the second is moved out", w.vault("a").ID, p.ID)
			w.ok(p.SecondVault())
		})
	}
}

func TestANestedCloneIsToldThatItsMemoryIsSeparate(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p; repo p/vendor")
	outer := w.vault("p")
	inner, err := w.home().Project(w.path("p/vendor"))
	w.ok(err)
	w.explains(inner.NestedVault(), nil, "ohmem -C "+outer.Root)
	equal(t, "the project", w.vault("p/vendor").Root, w.path("p/vendor"))
	w.ok(inner.NestedVault())
}

func TestAWorktreeFindsItsMovedRepositoryOnceRepaired(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p; git -C p worktree add -q ../linked; git -C p worktree add -q ../fresh")
	id := w.vault("linked").ID
	w.sh("mv p q")
	for _, tree := range []string{"linked", "fresh"} {
		_, err := w.try(tree)
		w.explains(err, nil, "git worktree repair "+w.path(tree))
	}
	for _, tree := range []string{"linked", "fresh"} {
		w.sh("git -C q worktree repair " + w.path(tree))
		equal(t, "the vault of "+tree, w.vault(tree).ID, id)
		equal(t, "its link", w.sh("readlink "+tree+"/.oharness/memory"), w.path("q/.oharness/memory"))
	}
}

func TestNoSecondVaultIsStartedWhileGitCannotAnswer(t *testing.T) {
	for name, trouble := range map[string]struct{ program, remedy string }{
		"missing": {"", "install git"},
		// This variable is git's own way to try its check of the owner without a second user.
		"dubious ownership": {"#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec $REAL_GIT \"$@\"\n", "safe.directory"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.login("", "ada")
			w.sh("repo o; git clone -q o p; git clone -q o new")
			v, path := w.vault("p"), os.Getenv("PATH")
			w.sh("git -C p clean -qfdx")
			if trouble.program != "" {
				t.Setenv("REAL_GIT", w.sh("command -v git"))
				w.write("bin/git", trouble.program)
				w.ok(os.Chmod(w.path("bin/git"), 0o700))
			}
			t.Setenv("PATH", w.path("bin"))
			_, err := w.try("p")
			w.explains(err, nil, "had a vault", trouble.remedy)
			w.explains(w.settings(w.vault("new")).Blocked, nil, trouble.remedy)

			t.Setenv("PATH", path)
			equal(t, "the vault", w.vault("p").ID, v.ID)
			equal(t, "the new clone's id", w.settings(w.vault("new")).Project, w.settings(v).Project)
		})
	}
}
