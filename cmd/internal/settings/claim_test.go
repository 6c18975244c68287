package settings

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
)

// used returns the vault of a clone p that has synced, has a setting, and is switched off.
func (w world) used() (*Vault, sync.Pin) {
	w.login("", "ada")
	w.sh("repo origin; git clone -q origin p; mkdir -p p/.oharness/memory")
	v := w.vault("p")
	pin := w.pin(v)
	w.ok(v.Set(Merge, "auto"))
	w.ok(v.SetOff(true))
	return v, pin
}

func (w world) keeps(v *Vault, pin sync.Pin) {
	w.Helper()
	s := w.settings(v)
	equal(w, "the pin", s.Pin, pin)
	equal(w, "auto-merge", s.AutoMerge, true)
	w.explains(s.Blocked, sync.ErrOff)
}

func TestWhatHappensToAProject(t *testing.T) {
	for _, c := range []struct {
		name, script, dir string
		sameID, baselines bool
	}{
		{"nothing", "commit p more; touch p/x; git -C p add x", "p", true, true},
		{"moved", "mv p q", "q", true, true},
		{"moved, and another in its place", "mv p q; repo p; mkdir p/.oharness; echo 'vault_id: a' >p/.oharness/identity.local", "q", true, true},
		{"copied", "cp -r p q", "q", false, false},
		{"copied, and the original deleted", "cp -r p q; rm -rf p", "q", true, false},
		{"a new home", "rm -r home/memory-sync", "p", true, false},
		{"a damaged record", "for d in home/memory-sync/*; do echo '{' >$d/place.yaml; echo '{' >$d/identity.local; done", "p", true, false},
		{"cleaned", "git -C p clean -qfdx", "p", true, false},
		{"emptied", ": >p/.oharness/identity.local", "p", true, false},
		{"cloned again", "rm -rf p; git clone -q origin p", "p", true, false},
		{"rewritten and cleaned", "cd p; git remote rm origin; git checkout -q --orphan x; commit . new; git branch -M main; git clean -qfdx", "p", true, false},
		{"the pin deleted by hand", "sed -i.old '/^pin:/,/project:/d' p/.oharness/identity.local", "p", true, true},
		{"the pin edited by hand", "sed -i.old 's/user: ada/user: bob/' p/.oharness/identity.local", "p", true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			before, pin := w.used()
			w.sh(c.script)
			p, err := w.home().Project(w.path(c.dir))
			w.ok(err)
			after, err := p.Existing()
			w.ok(err)
			equal(t, "keeping the id", after.ID == before.ID, c.sameID)
			equal(t, "keeping the baselines", after.Options().Placement == before.Options().Placement, c.baselines)
			w.keeps(after, pin)

			again := w.vault(c.dir)
			equal(t, "the id next time", again.ID, after.ID)
			equal(t, "the placement next time", again.Options().Placement, after.Options().Placement)
			equal(t, "the copy", w.read("home/memory-sync/"+string(after.ID)+"/identity.local"), w.read(c.dir+"/.oharness/identity.local"))
		})
	}
}

func TestAProjectPutBackFromABackupHasNoBaselines(t *testing.T) {
	w := newWorld(t)
	before, pin := w.used()
	if born(w.dir) == 0 {
		t.Skip("this disk keeps no birth times")
	}
	w.sh("cp -r p backup; rm -rf p; mv backup p")
	after := w.vault("p")
	if after.ID != before.ID || after.Options().Placement == before.Options().Placement {
		t.Error("the old notes would count as edits, and the missing ones as deletions")
	}
	w.keeps(after, pin)
}

func TestAnotherProjectAtThePathStartsAfresh(t *testing.T) {
	for name, script := range map[string]string{
		"a repository": "repo p other", "an empty one": "git init -q p", "a directory": "mkdir p",
		"a shallow clone": "repo x; git clone -q --depth 1 file://$PWD/x p",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			before, pin := w.used()
			w.sh("rm -rf p; " + script)
			after := w.vault("p")
			if s := w.settings(after); after.ID == before.ID || s.Pin == pin || s.Project == pin.Project {
				t.Errorf("it inherited the vault: %+v", s)
			}
			theirs := w.read("p/.oharness/identity.local")
			w.ok(before.SetOff(false))
			equal(t, "its identity after the old daemon wrote", w.read("p/.oharness/identity.local"), theirs)

			w.sh("rm -rf p; git clone -q origin p")
			equal(t, "the vault of the first project, cloned again", w.vault("p").ID, before.ID)
		})
	}
}

func TestAShallowCloneMadeAgainKeepsItsID(t *testing.T) {
	w := newWorld(t)
	const clone = "rm -rf p; git clone -q --depth 1 file://$PWD/o p"
	w.sh("repo o; " + clone)
	w.ok(w.vault("p").Set(ProjectID, "given"))
	w.sh("commit o more; " + clone)
	equal(t, "the id", w.settings(w.vault("p")).Project, "given")
}

func TestBaselinesAreDroppedBeforeTheFileIsRestored(t *testing.T) {
	w := newWorld(t)
	before, _ := w.used()
	w.sh("git -C p clean -qfdx; mkdir -p p/.oharness/.gitignore") // the restoring will fail half-way
	if _, err := w.try("p"); err == nil || paths.Exists(before.IdentityFile()) {
		t.Fatal("the file was restored")
	}
	w.sh("rmdir p/.oharness/.gitignore; cp " + before.copyFile() + " p/.oharness")
	if w.vault("p").Options().Placement == before.Options().Placement {
		t.Error("the baselines outlived the notes")
	}
}

func TestCommandsStartingAtOnceAgree(t *testing.T) {
	w := newWorld(t)
	for _, script := range []string{"repo p", "git -C p clean -qfdx", "mv p old; cp -r old p; rm -rf old"} {
		w.sh(script)
		var group errgroup.Group
		found := make([]string, 8)
		for n := range found {
			group.Go(func() error {
				v, err := w.try("p")
				if err == nil {
					found[n] = v.State + v.Options().Placement
					err = v.Set([]Key{Enabled, AutoPush}[n%2], "false")
				}
				return err
			})
		}
		w.ok(group.Wait())
		equal(t, "the number of vaults after "+script, len(slices.Compact(found)), 1)
		equal(t, "the number of settings", strings.Count(w.read("p/.oharness/identity.local"), "false"), 2)
	}
}

func TestADaemonOutlivesItsProjectBeingCleaned(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	root := w.sh("repo p; git -C p rev-parse HEAD^")
	daemon := w.vault("p")
	w.sh("echo 'sync.merge: auto # by hand' >>p/.oharness/identity.local")
	equal(t, "auto-merge", w.settings(daemon).AutoMerge, true)

	w.sh("git -C p clean -qfdx")
	pin := w.pin(daemon)
	equal(t, "the pinned project", pin.Project, root)
	equal(t, "whether the daemon wrote in the project", paths.Exists(w.path("p/.oharness")), false)
	w.ok(w.vault("p").SetOff(true))
	w.keeps(daemon, pin)
}

func TestADaemonOutlivesItsProjectBeingMoved(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	root := w.sh("repo p; git -C p rev-parse HEAD^")
	daemon := w.vault("p")
	w.sh("mv p q")
	pin := w.pin(daemon)
	equal(t, "the pinned project", pin.Project, root)
	w.ok(w.vault("q").SetOff(true))

	w.sh("mv q r")
	w.ok(daemon.Follow(w.path("r/.oharness/memory")))
	w.sh("echo 'sync.merge: auto' >>r/.oharness/identity.local")
	w.keeps(daemon, pin)
	equal(t, "the placement", w.vault("r").Options().Placement, daemon.Options().Placement)
}

func TestKnownVaults(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir a b")
	b, a := w.vault("b"), w.vault("a")
	w.ok(a.SetMounted(true))
	w.sh("rm -r b; mv a a2; touch home/memory-sync/stray")
	w.vault("a2")
	known, err := w.home().Vaults()
	w.ok(err)
	if want := []Known{{a.ID, w.path("a2"), a.State, true, false, false}, {b.ID, w.path("b"), b.State, false, false, true}}; !slices.Equal(known, want) {
		t.Errorf("got %v, want %v", known, want)
	}
}

func TestEverythingIsPrivate(t *testing.T) {
	w := newWorld(t)
	w.used()
	w.ok(w.home().SetOff(true))
	equal(t, "what others may read", w.sh(`find home p/.oharness/identity.local ! -perm 700 ! -perm 600`), "")
}

func TestGitRunsOnlyAfterTheRepositoryChanged(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	w.sh("repo p")
	calls := w.countGit()
	v := w.vault("p")
	calls()
	w.settings(v)
	w.settings(w.vault("p"))
	equal(t, "git's runs with nothing changed", calls(), 0)

	w.pin(v)
	w.sh("touch p/x; git -C p add x; commit p more")
	calls()
	w.settings(v)
	equal(t, "git's runs in a pinned daemon", calls(), 0)
	w.settings(w.vault("p"))
	w.settings(w.vault("p"))
	equal(t, "git's runs in two commands after a commit", calls(), 1)
}

func BenchmarkStart(b *testing.B) {
	w := newWorld(b)
	w.used()
	for b.Loop() {
		w.settings(w.vault("p"))
	}
}

func BenchmarkSettings(b *testing.B) {
	w := newWorld(b)
	v, _ := w.used()
	for b.Loop() {
		w.settings(v)
	}
}
