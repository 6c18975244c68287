package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
)

func (w world) detachment(rel string) *Detachment {
	w.Helper()
	p, err := w.home().Project(w.path(rel))
	w.ok(err)
	d, err := p.Detachment()
	w.ok(err)
	return d
}

func (w world) detach(rel string) (aside *Vault) {
	w.Helper()
	d := w.detachment(rel)
	w.ok(d.Run())
	p, err := w.home().Project(d.Dir())
	w.ok(err)
	aside, err = p.Vault()
	w.ok(err)
	return aside
}

// homeOnAnotherDisk skips the test where the usual temporary directories share one.
func (w world) homeOnAnotherDisk() {
	for _, parent := range []string{"/dev/shm", "/var/tmp"} {
		dir, err := os.MkdirTemp(parent, "ohmem-test")
		if err != nil {
			continue
		}
		w.Cleanup(func() { w.ok(removeTree(dir)) })
		if w.write("probe", ""); os.Rename(w.path("probe"), filepath.Join(dir, "probe")) != nil {
			w.Setenv("OHARNESS_HOME", dir)
			return
		}
	}
	w.Skip("there is only one disk")
}

// usedVault makes a pinned vault outside git, with a file in each place that a detach deals with.
func (w world) usedVault() (*Vault, sync.Pin) {
	w.login("work", "ada")
	w.write("shop/.oharness/memory/deep/plan.md", "plan")
	w.ok(os.Symlink("nowhere", w.path("shop/.oharness/memory/link")))
	v := w.vault("shop")
	for key, value := range map[Key]string{AccountName: "work", ProjectID: "shop", Merge: "auto", Author: "Ada"} {
		w.ok(v.Set(key, value))
	}
	w.ok(errors.Join(write(v.State+"/cache/data", []byte("history")), write(v.Backups+"/old.md", []byte("backup")), v.SecondPath().Add(v.Memory)))
	return v, w.pin(v)
}

func (w world) wantText(path, want string) {
	w.Helper()
	text, err := read(path)
	w.ok(err)
	equal(w, path, string(text), want)
}

func (w world) wantDetached(old *Vault, pin sync.Pin, aside *Vault) {
	w.Helper()
	w.wantText(aside.Memory+"/deep/plan.md", "plan")
	w.wantText(aside.State+"/cache/data", "history")
	w.wantText(aside.Backups+"/old.md", "backup")
	equal(w, "the link was kept", paths.Exists(aside.Memory+"/link"), true)
	equal(w, "the pin that was set aside", w.settings(aside).Pin, pin)
	w.explains(w.settings(aside).Blocked, sync.ErrOff)

	next := w.vault("shop")
	equal(w, "the new vault is unbound", next.Unbound() && next.ID != old.ID && !paths.Exists(next.State+"/cache"), true)
	equal(w, "what is left", w.sh("cd shop/.oharness; LC_ALL=C ls -A . memory | grep -v ^detached- | xargs"), ".: .gitignore identity.local memory memory:")
	author, err := next.Get(Author)
	w.ok(err)
	equal(w, "the choices were kept", w.settings(next).AutoMerge && author.Value == "Ada", true)
	equal(w, "the second path", next.SecondPath().Memory(), old.SecondPath().Memory())
	equal(w, "its target", next.SecondPath().Target(), next.Memory)
	vaults, err := w.home().Vaults()
	w.ok(err)
	entries, err := os.ReadDir(w.home().DetachedDir())
	w.ok(err)
	equal(w, "the vaults, and those set aside", [2]int{len(vaults), len(entries)}, [2]int{2, 1})
}

func TestASaveThroughAnOpenFileOutlastsADetach(t *testing.T) {
	for _, disk := range []string{"OneDisk", "TwoDisks"} {
		t.Run(disk, func(t *testing.T) {
			w := newWorld(t)
			if disk == "TwoDisks" {
				w.homeOnAnotherDisk()
			}
			v, _ := w.usedVault()
			open, err := os.OpenFile(v.Memory+"/deep/plan.md", os.O_WRONLY|os.O_APPEND, 0)
			w.ok(err)
			d := w.detachment("shop")
			w.ok(d.Run())
			_, err = open.WriteString(", and later")
			w.ok(errors.Join(err, open.Close()))
			dir, kept := d.Originals()
			equal(w, "the originals are kept", kept && paths.Exists(dir+"/.gitignore"), disk == "TwoDisks")
			equal(w, "their folder is there", paths.Exists(dir), kept)
			if !kept {
				dir = filepath.Join(d.Dir(), dotDir)
			}
			w.wantText(dir+"/memory/deep/plan.md", "plan, and later")
		})
	}
}

func TestADetachThatIsInterruptedAnywhereCanBeFinished(t *testing.T) {
	for _, disk := range []string{"OneDisk", "TwoDisks"} {
		for done := range len((&Detachment{Vault: &Vault{Project: &Project{Root: t.TempDir()}}}).steps()) {
			t.Run(fmt.Sprint(disk, "/", done), func(t *testing.T) {
				w := newWorld(t)
				if disk == "TwoDisks" {
					w.homeOnAnotherDisk()
				}
				old, pin := w.usedVault()
				d := w.detachment("shop")
				w.ok(d.prepare())
				w.ok(takeSteps(d.steps()[:done]))

				if v, err := w.try("shop"); err != nil {
					w.explains(err, sync.ErrDecision, "interrupted", "ohmem -C "+old.Root+" detach")
				} else {
					w.explains(w.settings(v).Blocked, sync.ErrOff)
				}
				w.wantDetached(old, pin, w.detach("shop"))
			})
		}
	}
}

func TestACopyToAnotherDiskThatFailsIsMadeAgain(t *testing.T) {
	w := newWorld(t)
	w.homeOnAnotherDisk()
	old, pin := w.usedVault()
	path := os.Getenv("PATH")
	w.write("bin/cp", "#!/bin/sh\nmkdir \"$3\"; echo pl >\"$3/half.md\"; echo disk full; exit 1\n")
	w.ok(os.Chmod(w.path("bin/cp"), 0o700))
	t.Setenv("PATH", w.path("bin")+":"+path)
	w.explains(w.detachment("shop").Run(), nil, "disk full", "nothing is lost", "detach` again")

	t.Setenv("PATH", path)
	aside := w.detach("shop")
	w.wantDetached(old, pin, aside)
	equal(t, "what was set aside", w.sh("cd "+aside.Root+"/.oharness; LC_ALL=C ls . memory | xargs"), ".: identity.local memory memory: deep link")
}

func TestWhatIsSavedDuringADetachStaysInTheProject(t *testing.T) {
	w := newWorld(t)
	w.usedVault()
	d := w.detachment("shop")
	w.ok(takeSteps([]func() error{d.prepare, d.writePlan, d.takeNotes}))
	w.write("shop/.oharness/memory/late.md", "late")
	w.wantText(w.detach("shop").Memory+"/deep/plan.md", "plan")
	equal(t, "the late note", w.read("shop/.oharness/memory/late.md"), "late")
}

func TestAVaultThatWasFoundBeforeADetachCannotBeOpenedOrSynced(t *testing.T) {
	w := newWorld(t)
	old, _ := w.usedVault()
	w.detach("shop")
	w.explains(old.CheckWritable(), nil, "detached")
	if _, err := old.Settings(); err == nil {
		t.Error("it still has settings to sync with")
	}
}

func TestACopyFromBeforeADetachKeepsItsPinAndLeavesTheSecondPath(t *testing.T) {
	w := newWorld(t)
	_, pin := w.usedVault()
	w.sh("cp -R shop copy")
	w.detach("shop")
	w.login("work", "bob")
	next := w.vault("shop")
	w.ok(next.SetOff(false))
	w.pin(next)
	equal(t, "the copy's pin", w.settings(w.vault("copy")).Pin, pin)
	equal(t, "the second path's target", next.SecondPath().Target(), next.Memory)
}

func TestNothingBringsBackADetachedVaultOrItsSignIn(t *testing.T) {
	w := newWorld(t)
	w.sh("repo origin; git clone -q origin shop; git -C shop worktree add -q ../branch")
	w.login("work", "adda")
	w.pin(w.vault("shop"))
	w.login("home", "ada")
	w.detach("branch")
	id := w.vault("branch").ID
	for _, loss := range []string{"git -C shop clean -qxfd", "rm -rf shop; git clone -q origin shop"} {
		w.sh(loss)
		v := w.vault("shop")
		equal(t, "after "+loss+", it is the new vault", v.ID == id && v.Unbound(), true)
	}
	v := w.vault("shop")
	w.ok(v.SetOff(false))
	w.explains(w.settings(v).Blocked, sync.ErrDecision, "several sign-ins")
}

func TestAnOpenVaultIsNotDetached(t *testing.T) {
	w := newWorld(t)
	w.write("shop/.oharness/memory/plan.md", "plan")
	v := w.vault("shop")
	open, err := sync.Open(v.Options())
	w.ok(err)
	defer open.Close()
	equal(t, "the error", w.detachment("shop").Run(), sync.ErrLocked)
	w.explains(w.settings(w.vault("shop")).Blocked, sync.ErrSignedOut) // and so not off
}
