package settings

import (
	"os"
	"testing"

	"ohmem/sync"
)

func TestFindingTheProject(t *testing.T) {
	w := newWorld(t)
	w.sh(`mkdir -p outer/.oharness/memory outer/plain/deep lone/.oharness
		repo outer/r; mkdir -p outer/r/a/b outer/r/sub/.oharness/memory/topic outer/r/sub/src outer/r/new
		git init -q outer/r/sub/.oharness/memory; ln -s outer/r/sub/src shortcut`)
	for dir, want := range map[string]string{
		"outer/plain/deep":                   "outer",
		"outer/r/a/b":                        "outer/r",
		"outer/r/sub/src":                    "outer/r/sub",
		"outer/r/sub/.oharness":              "outer/r/sub",
		"outer/r/sub/.oharness/memory/topic": "outer/r/sub",
		"outer/r/new/.oharness/memory":       "outer/r/new",
		"shortcut":                           "outer/r/sub",
		"lone":                               "lone",
		"lone/.oharness":                     "lone",
	} {
		p, err := w.home().Project(w.path(dir))
		w.ok(err)
		equal(t, "the project of "+dir, p.Root, w.path(want))
	}
	_, err := w.home().Project(w.path("nowhere"))
	w.explains(err, nil, "not a directory")
}

func TestLookingCreatesNothing(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p")
	p, err := w.home().Project(w.path("p"))
	w.ok(err)
	_, err = p.Existing()
	w.explains(err, ErrNoVault)
	equal(t, "the listing", w.sh("ls -A . p"), ".:\np\n\np:\n.git")
}

func TestProjectIDIsTheRootCommit(t *testing.T) {
	for name, script := range map[string]string{
		"a clone":                  "git clone -q origin p",
		"on an orphan branch":      "git clone -q origin p; git -C p checkout -q --orphan pages; commit p pages",
		"without a remote":         "cp -r origin p; git -C p checkout -q --orphan pages; commit p pages",
		"another history merged":   "cp -r origin p; repo x; git -C p pull -q --no-rebase --no-edit --allow-unrelated-histories ../x",
		"a replaced root":          "cp -r origin p; git -C p replace --graft HEAD",
		"a graft":                  "cp -r origin p; git -C p rev-parse HEAD >p/.git/info/grafts",
		"an unusual branch":        "cp -r origin p; git -C p branch -m trunk",
		"a tag and a file as main": "cp -r origin p; repo x; git -C p fetch -q ../x main:refs/tags/main; touch p/main p/HEAD",
		"only a side branch cut":   "cp -r origin p; repo x; git -C p fetch -q --depth 1 file://$PWD/x main:side",
		"a submodule":              "repo top; git -C top -c protocol.file.allow=always submodule -q add ../origin m; ln -s top/m p",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			root := w.sh("repo origin; git -C origin rev-parse HEAD^")
			w.sh(script)
			t.Setenv("GIT_DIR", w.path("elsewhere"))
			equal(t, "the id", w.settings(w.vault("p")).Project, root)
		})
	}
}

func TestProjectsBelowTheTopHaveTheirOwnSafeIDs(t *testing.T) {
	w := newWorld(t)
	w.sh(`repo a; git clone -q a b; mkdir -p "a/é x/.oharness/memory" "b/é x/.oharness/memory" a/y/.oharness/memory`)
	id := w.settings(w.vault("a/é x")).Project
	_, err := projectID(id)
	w.ok(err)
	equal(t, "the clone's id", w.settings(w.vault("b/é x")).Project, id)
	if id == w.settings(w.vault("a/y")).Project || id == w.settings(w.vault("a")).Project {
		t.Error("two projects of one repository share an id")
	}
}

func TestOutsideGitTheIDMapsToNoOtherMachine(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir p q")
	id := w.settings(w.vault("p")).Project
	equal(t, "the id a second time", w.settings(w.vault("p")).Project, id)
	other := w.settings(w.vault("q")).Project
	t.Setenv("OHARNESS_HOME", w.path("another"))
	if elsewhere := w.settings(w.vault("p")).Project; id == other || id == elsewhere {
		t.Errorf("the ids %s, %s and %s should differ", id, other, elsewhere)
	}
}

func TestShallowAndEmptyRepositoriesAskForAnID(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	root := w.sh("repo o; git clone -q --depth 1 file://$PWD/o shallow; git init -q empty; git -C o rev-parse HEAD^")
	shallow, empty := w.vault("shallow"), w.vault("empty")
	w.explains(w.settings(shallow).Blocked, sync.ErrDecision, "shallow", "config project_id")
	w.explains(w.settings(empty).Blocked, sync.ErrDecision, "no commits", "config project_id")

	first := w.sh("git -C shallow fetch -q --unshallow; commit empty first; git -C empty rev-parse HEAD")
	equal(t, "the deepened clone's id", w.settings(shallow).Project, root)
	equal(t, "the id after a first commit", w.settings(empty).Project, first)
}

func TestTheFirstSyncFixesTheProjectID(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	w.sh("git init -q p; commit p draft")
	v := w.vault("p")
	amended := w.sh("git -C p commit -q --amend --allow-empty -m final; git -C p rev-parse HEAD")
	equal(t, "the pinned id", w.pin(v).Project, amended)

	w.sh("git -C p commit -q --amend --allow-empty -m again")
	equal(t, "the id after the history was rewritten", w.settings(w.vault("p")).Project, amended)
	w.explains(v.Set(ProjectID, "other"), sync.ErrDecision, "cannot change after the first sync")
	w.explains(v.Options().SetPin(sync.Pin{User: "bob"}), sync.ErrDecision, "ada")
}

func TestWorktreesShareTheMainCheckoutsVault(t *testing.T) {
	w := newWorld(t)
	w.sh("repo main; git -C main worktree add -q ../side; git -C main worktree add -q ../own; mkdir -p own/.oharness/memory")
	side := w.vault("side")
	equal(t, "the vault", side.ID, w.vault("main").ID)
	equal(t, "the vault through the link", w.vault("side/.oharness/memory").ID, side.ID)
	equal(t, "the checkout", side.Checkout, w.path("side"))
	equal(t, "the worktree with its own memory", w.vault("own").Root, w.path("own"))

	w.sh("mkdir main/.oharness/memory; echo kept >side/.oharness/memory/a.md; git -C main worktree remove ../side")
	equal(t, "the note", w.read("main/.oharness/memory/a.md"), "kept\n")
}

func TestWhatCameWithARepositoryIsRefused(t *testing.T) {
	for name, script := range map[string]string{
		"a tracked identity":    "echo 'project_id: theirs' >.oharness/identity.local; git add -f .oharness",
		"one with a vault id":   "echo 'vault_id: abc' >.oharness/identity.local; git add -f .oharness",
		"a linked identity":     "echo 'vault_id: abc' >x; ln -s ../x .oharness/identity.local",
		"memory linked out":     "ln -s ../../documents .oharness/memory",
		"linked to another":     "ln -s ../../documents/.oharness/memory .oharness/memory",
		"a linked .oharness":    "rmdir .oharness; ln -s ../documents .oharness",
		"linked by way of .git": "ln -s ../.git/hooks .oharness/memory",
		"linked in two steps":   "ln -s ../documents door; ln -s ../door/new .oharness/memory",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh("mkdir documents; repo p; cd p; mkdir .oharness; " + script)
			_, err := w.try("p")
			w.explains(err, ErrForeign)
			equal(t, "the documents", w.sh("ls -A documents"), "")
		})
	}
}

func TestAnIdentityFileIsRefusedOnceItIsTracked(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p")
	id := w.vault("p").ID
	equal(t, "what git sees", w.sh("mkdir p/.oharness/memory; touch p/.oharness/memory/a.2.conflict.md; git -C p status -s -uall"), "")
	w.sh("git -C p add -f .oharness/identity.local")
	_, err := w.try("p")
	w.explains(err, ErrForeign, "git rm --cached")
	w.sh("git -C p rm -q --cached .oharness/identity.local")
	equal(t, "the vault", w.vault("p").ID, id)
}

func TestMemoryMayBeLinkedWithinItsRepository(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p; mkdir -p p/.oharness p/docs; ln -s ../docs p/.oharness/memory")
	equal(t, "the directory", w.vault("p").Options().Dir, w.path("p/docs"))
	w.sh("rm p/.oharness/memory; ln -s .. p/.oharness/memory")
	_, err := w.try("p")
	w.explains(err, nil, "contains it")
}

func TestCloudFolders(t *testing.T) {
	for path, want := range map[string]string{
		"/u/Dropbox/x": "Dropbox", "/u/Dropbox (Work)": "Dropbox", "/u/Library/Mobile Documents/x": "iCloud Drive",
		"/u/Library/CloudStorage/GoogleDrive-a@b.c/x": "Google Drive", "/u/Google Drive/x": "Google Drive",
		"/mnt/c/Users/u/OneDrive - Firm/x": "OneDrive", "/Users/u/Box/x": "Box", "/u/pCloudDrive/x": "pCloud", "/Users/u/MEGA/x": "MEGA",
		"/u/sandbox/x": "", "/u/src/box/x": "", "/u/src/dropbox-sdk": "", "/u/omega": "",
	} {
		equal(t, path, CloudService(path), want)
	}
	w := newWorld(t)
	w.sh("mkdir -p Dropbox/h p; ln -s Dropbox/h home")
	_, err := w.try("p")
	w.explains(err, ErrCloud, "Dropbox", "OHARNESS_HOME")
	_, _, err = NewAccount("", sync.Remote{URL: "file://" + w.path("Dropbox/store"), User: "ada"})
	w.explains(err, ErrCloud, "Dropbox")

	w.ok(os.Remove(w.path("home")))
	t.Setenv("OHMEM_REMOTE", "file://"+w.path("Dropbox/store"))
	t.Setenv("OHMEM_USER", "ada")
	w.explains(w.settings(w.vault("p")).Blocked, ErrCloud, "Dropbox")
}

func TestAStoreAmongTheNotesIsRefused(t *testing.T) {
	w := newWorld(t)
	t.Setenv("OHMEM_REMOTE", "file://"+w.path("p/.oharness/memory/store"))
	t.Setenv("OHMEM_USER", "ada")
	w.sh("mkdir p")
	w.explains(w.settings(w.vault("p")).Blocked, nil, "inside a memory directory")
}
