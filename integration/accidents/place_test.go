//go:build linux

package accidents

import (
	"os"
	"path/filepath"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestNotesComeBackAfterALossOnThisMachine(t *testing.T) {
	t.Parallel()
	for name, loss := range map[string]string{
		"TheProjectIsClonedAgain":  `origin=$(git remote get-url origin); cd ..; rm -rf shop; git clone -q "$origin" shop`,
		"TheProjectIsCleaned":      `git clean -fdxq`,
		"TheMemoryIsRemoved":       `rm -r "$M"`,
		"TheCacheIsDeleted":        `rm -r "$OHARNESS_HOME"/memory-sync/*/cache "$M/01.md"`,
		"TheStateIsDeleted":        `rm -r "$OHARNESS_HOME"/memory-sync "$M/01.md"`,
		"TheStateAndNotesAreGone":  `rm -r "$OHARNESS_HOME"/memory-sync .oharness`,
		"AnOldProjectIsPutInPlace": `rm -r .oharness; cp -r ../backup .oharness`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := inSync(t, rig.Folder(t), numbered(4))
			a.Sh(`cp -r .oharness ../backup`)
			later := notes{"02.md": "edited later\n", "later.md": "added later\n"}
			b.WriteAll(later)
			rig.Sync(b, a)

			a.Sh(loss)
			a.Must("sync")
			a.Want(with(numbered(4), later))
			wantNoDeletion(t, a)
			if got := b.Must("sync"); got != "up to date\n" {
				t.Errorf("b was sent something: %s", got)
			}
		})
	}
}

func TestAMountOrWatcherStartsAfreshWhenItsStateIsDeleted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mounted bool
		loss    string
	}{"MountsState": {true, ""}, "MountsCache": {true, "cache"}, "WatchersState": {false, ""}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := rig.Folder(t)
			a := alone(t, store, notes{})
			stop := func() { a.Must("unmount") }
			if c.mounted {
				a.Mount()
				publish(a, "watched.md", "watched\n")
			} else {
				stop = watch(t, a, store)
			}
			a.Write("new.md", "saved just before\n")
			rig.Eventually(t, func() error { return os.RemoveAll(filepath.Join(a.StateDir(), c.loss)) })
			rig.Until(t, "there is a new cache", func() bool {
				_, err := os.Stat(filepath.Join(a.StateDir(), "cache"))
				return err == nil
			})
			if s := a.Status(); s.Mounted != c.mounted {
				t.Errorf("the status is %+v", s)
			}
			a.Write("after.md", "saved after\n")
			awaitStored(t, store, "after.md")
			stop()
			a.Want(notes{"watched.md": "watched\n", "new.md": "saved just before\n", "after.md": "saved after\n"})
			wantNoDeletion(t, a)
		})
	}
}

func TestACleanedProjectGetsBackNotesThatNeverLeftIt(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.WriteAll(numbered(4))
	a.Must("status")
	a.Sh(`git clean -fdxq`)
	a.Mount()
	a.Want(numbered(4))
}

func TestAMovedProjectCarriesOn(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"Plain", "Mounted"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			a, b := inSync(t, rig.Folder(t), numbered(3))
			state := a.StateDir()
			if mode == "Mounted" {
				a.Mount()
			}
			moved := in(a, filepath.Join(a.Root, "moved"))
			rig.Check(t, os.Rename(a.Dir, moved.Dir))
			moved.Write("01.md", "edited after the move\n")
			moved.Remove("02.md")
			rig.Sync(moved, b)
			b.Want(notes{"folder/00.md": "note 0\n", "01.md": "edited after the move\n"})

			moved.Must("unmount")
			if _, err := os.Stat(a.Dir); moved.StateDir() != state || moved.Mounted() || err == nil {
				t.Errorf("the vault is %s (it was %s), mounted is %v, and the old path gives %v", moved.StateDir(), state, moved.Mounted(), err)
			}
		})
	}
}

func TestNoCopyHidesAnothersEdits(t *testing.T) {
	t.Parallel()
	for name, copyOf := range map[string]func(*rig.Machine) *rig.Machine{
		"OfTheProject": func(a *rig.Machine) *rig.Machine {
			a.Sh(`cp -r . ../copy`)
			return in(a, filepath.Join(a.Root, "copy"))
		},
		"OfTheMountedProject": func(a *rig.Machine) *rig.Machine {
			a.Must("config", "sync.auto_push", "false")
			a.Mount()
			a.Sh(`cp -r . ../copy`)
			return in(a, filepath.Join(a.Root, "copy"))
		},
		"OfTheWholeHome": func(a *rig.Machine) *rig.Machine {
			a.Sh(`cp -a "$HOME" "$HOME.clone"`)
			clone := in(a, filepath.Join(a.Root+".clone", "shop"))
			clone.Root, clone.Home = a.Root+".clone", filepath.Join(a.Root+".clone", ".oharness")
			return clone
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := alone(t, rig.Folder(t), notes{"both.md": "start\n"})
			a.Write("draft.md", "recorded before the copy\n")
			a.Must("status")
			c := copyOf(a)
			a.WriteAll(notes{"both.md": "original\n", "a.md": "a\n"})
			c.WriteAll(notes{"both.md": "copy\n", "c.md": "c\n", "draft.md": "recorded before the copy\n"})
			rig.Sync(a, c, a)

			all := notes{"draft.md": "recorded before the copy\n", "a.md": "a\n", "c.md": "c\n"}
			a.Want(with(all, notes{"both.md": "original\n", "both.conflict.md": "copy\n"}))
			c.Want(with(all, notes{"both.md": "copy\n", "both.conflict.md": "original\n"}))
		})
	}
}

func TestWorktreesShareOneMountAndRemovingOneRemovesNoNote(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), numbered(3))
	a.Mount()
	a.Sh(`git worktree add -q ../feature`)
	tree := in(a, filepath.Join(a.Root, "feature"))
	if !tree.Status().Mounted {
		t.Error("the worktree does not see the mount")
	}
	tree.Write("feature.md", "from the worktree\n")
	a.Sh(`git worktree remove ../feature`)
	a.Must("sync")
	a.Want(with(numbered(3), notes{"feature.md": "from the worktree\n"}))
}

func TestAShallowCloneWorksAloneUntilItKnowsItsProject(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a := alone(t, store, notes{"a.md": "a\n"})
	a.Sh(`git commit -q --allow-empty -m second; git clone -q --depth 1 "file://$PWD" ../shallow`)
	shallow := in(a, filepath.Join(a.Root, "shallow"))
	wantUnchanged := watchStore(t, store)
	shallow.Mount()
	shallow.Write("b.md", "b\n")
	wantMentions(t, shallow.Exits(exitDecision, "sync").Stderr, "shallow", "ohmem config project_id")
	wantUnchanged()

	shallow.Sh(`git fetch -q --unshallow`)
	shallow.Await(notes{"a.md": "a\n", "b.md": "b\n"})
}

func TestAnEmptyRepositoryJoinsTheProjectThatItIsGiven(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"a.md": "a\n"})
	a.Sh(`git init -q ../empty`)
	empty := in(a, filepath.Join(a.Root, "empty"))
	wantMentions(t, empty.Exits(exitDecision, "sync").Stderr, "no commits", "ohmem config project_id")
	empty.Must("config", "project_id", a.Status().Project)
	wantMentions(t, empty.Must("sync"), "joined", "pulled a.md")
	if r := empty.Run("config", "project_id", "other"); r.Code == 0 {
		t.Errorf("the id was changed after the first sync: %v", r)
	}
}
