//go:build linux

package neighbours

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// tracking returns two machines with twelve notes, of which git tracks 1.md to 5.md on the first. An
// earlier commit there, tagged old, has 1.md with one line less, and none of the others.
func tracking(t *testing.T) (a, b *rig.Machine, all notes) {
	t.Helper()
	a, b = rig.Pair(t, rig.Folder(t))
	a.Sh(`echo 'note 1' >"$M/1.md"; git add -A; git commit -qm old; git tag old`)
	all = notes{}
	for i := range 12 {
		all[fmt.Sprintf("%d.md", i+1)] = fmt.Sprintf("note %d\nand more\n", i+1)
	}
	a.WriteAll(all)
	rig.Sync(a, b)
	a.Sh(`git add "$M"/[1-5].md; git commit -qm notes`)
	return a, b, all
}

var fiveTracked = []string{"1.md", "2.md", "3.md", "4.md", "5.md"}

func except(all notes, changes notes) notes {
	all = maps.Clone(all)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	return all
}

func TestAPullThatUntracksNotesDeletesThemNowhere(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		b.Sh(`git fetch -q "$1" main; git reset -q FETCH_HEAD`, a.Dir)
		mount(b)
		a.Sh(`git rm -rq --cached .oharness/memory; echo /memory/ >>.oharness/.gitignore; git commit -qm untrack`)
		b.Sh(`git pull -q --ff-only "$1" main`, a.Dir)
		b.Exits(exitDecision, "sync")
		wantAllHeld(t, b, "git", fiveTracked...)
		rig.Sync(a)
		a.Want(all)

		b.Must("restore", "--deleted")
		b.Want(all)
		b.Remove("2.md")
		rig.Sync(b, a)
		a.Want(except(all, notes{"2.md": ""}))
	})
}

func TestAnOldBranchTakesNothingFromOtherMachines(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		mount(a)
		a.Sh(`git checkout -q old; echo 'on the old branch' >>"$M/1.md"; rm "$M/12.md"`)
		a.Exits(exitDecision, "sync")
		a.Sh(`sed -i 's/on the/on that/' "$M/1.md"`)
		a.Exits(exitDecision, "sync")
		wantAllHeld(t, a, "git", fiveTracked...)
		rig.Sync(b)
		all = except(all, notes{"12.md": ""})
		b.Want(all)

		a.Sh(`git checkout -qf main`)
		rig.Sync(a, b)
		a.Want(all)
		b.Want(all)
		a.Write("1.md", "an ordinary rewrite\n")
		rig.Sync(a, b)
		b.Want(except(all, notes{"1.md": "an ordinary rewrite\n"}))
	})
}

func TestRestoreUndoesGitsChangeWithTheSavesThatFollowedIt(t *testing.T) {
	t.Parallel()
	a, b, all := tracking(t)
	a.Sh(`git checkout -q old`)
	a.Exits(exitDecision, "sync")
	a.Sh(`echo 'on the old branch' >>"$M/1.md"`)
	a.Must("restore", "1.md")
	a.Must("restore", "--deleted")
	rig.Sync(a, b)
	a.Want(all)
	b.Want(all)
}

func TestANoteWrittenAfterACleanDoesNotHideIt(t *testing.T) {
	t.Parallel()
	a, b, all := tracking(t)
	a.Sh(`git clean -fdq; echo new >"$M/new.md"`)
	a.Exits(exitDecision, "sync")
	rig.Sync(b)
	b.Want(except(all, notes{"new.md": "new\n"}))
}

func TestACommittedDeletionSyncsWhereEveryNoteIsTracked(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		mount(a)
		a.Sh(`git add -A; git commit -qm all; rm "$M/4.md"; git commit -qam less`)
		rig.Sync(a, b)
		b.Want(except(all, notes{"4.md": ""}))
	})
}

func TestWhatGitDidGoesOutWhenAllowed(t *testing.T) {
	t.Parallel()
	a, b, all := tracking(t)
	a.Sh(`git checkout -q old`)
	a.Exits(exitDecision, "sync", "--allow", "1.md", "--allow", "2.md")
	rig.Sync(b)
	b.Want(except(all, notes{"1.md": "note 1\n", "2.md": ""}))
	a.Must("sync", "--confirm-deletes")
	rig.Sync(b)
	b.Want(except(all, notes{"1.md": "note 1\n", "2.md": "", "3.md": "", "4.md": "", "5.md": ""}))
}

func TestWhatGitTakesWithoutChangingBranchIsHeld(t *testing.T) {
	t.Parallel()
	untracked := []string{"6.md", "7.md", "8.md", "9.md", "10.md", "11.md", "12.md"}
	for name, c := range map[string]struct {
		git, reason string
		held        []string
	}{
		"Stash":               {`git stash -q`, "git", []string{"1.md"}},
		"StashOfANewNote":     {`git commit -qam line; git add "$M/6.md"; git stash -q`, "git", []string{"6.md"}},
		"Restore":             {`git restore .`, "git", []string{"1.md"}},
		"AnOldFile":           {`git checkout -q old -- "$M/1.md"; git commit -qm back`, "git", []string{"1.md"}},
		"Remove":              {`git rm -q "$M/2.md"`, "git", []string{"2.md"}},
		"ResetWithOldDates":   {`GIT_COMMITTER_DATE='2001-01-01T00:00:00Z' git reset -q --hard old`, "git", fiveTracked},
		"SwitchEditAndCommit": {`git commit -qam line; git checkout -q HEAD~; echo more >>"$M/1.md"; git commit -qam more`, "git", []string{"1.md"}},
		"RestoreFromACommit":  {`git restore --source=old "$M/1.md"`, "git", []string{"1.md"}},
		"SparseCheckout":      {`git commit -qam line; git sparse-checkout set src`, "git", fiveTracked},
		"Clean":               {`git clean -fdq`, "wipe", untracked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
				a, b, all := tracking(t)
				all["1.md"] += "not committed\n"
				a.Write("1.md", all["1.md"])
				rig.Sync(a)
				a.Must("config", "sync.auto_push", "false") // or a busy machine could make the clean a slow wipe
				mount(a)
				a.Sh(c.git)
				a.Exits(exitDecision, "sync")
				wantAllHeld(t, a, c.reason, c.held...)
				rig.Sync(b)
				b.Want(all)
			})
		})
	}
}

func TestTheUsersOwnChangesToTrackedNotesSync(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		mount(a)
		a.Sh(`git checkout -q old; git checkout -q main`)
		rig.Sync(a)
		a.Sh(`cd "$M"; sed -i 1d 1.md 2.md; rm 3.md 6.md; git -C ../.. commit -qam edits; sed -i 1d 4.md; rm 5.md; git -C ../.. status`)
		rig.Sync(a, b)
		b.Want(except(all, notes{"1.md": "and more\n", "2.md": "and more\n", "3.md": "", "4.md": "and more\n", "5.md": "", "6.md": ""}))
	})
}

func TestAPullThatOnlyAddsSyncs(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		mount(a)
		a.Sh(`git clone -q . ../mate; cd ../mate/.oharness/memory; sed -i '1i first' 1.md; echo new >new.md; git add .; git commit -qm more`)
		a.Sh(`git pull -q --ff-only ../mate main`)
		rig.Sync(a, b)
		b.Want(except(all, notes{"1.md": "first\n" + all["1.md"], "new.md": "new\n"}))
	})
}

func TestAPullOfWhatAnotherMachinePublishedIsNotHeld(t *testing.T) {
	t.Parallel()
	a, b, all := tracking(t)
	b.Sh(`git fetch -q "$1" main; git reset -q FETCH_HEAD`, a.Dir)
	a.Sh(`sed -i 1d "$M/1.md"; rm "$M/2.md"; git commit -qam less`)
	rig.Sync(a)
	b.Sh(`git pull -q --ff-only "$1" main`, a.Dir)
	rig.Sync(b)
	b.Want(except(all, notes{"1.md": "and more\n", "2.md": ""}))
}

func TestAnOldBranchDoesNotBringBackADeletedNoteElsewhere(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b, all := tracking(t)
		mount(a)
		a.Sh(`rm "$M/2.md"; git commit -qam 'a wrong note'`)
		rig.Sync(a)
		a.Sh(`git checkout -q HEAD~`)
		a.Exits(exitDecision, "sync")
		rig.Sync(b)
		b.Want(except(all, notes{"2.md": ""}))
	})
}

// Git would deadlock with the mount if it examined the notes when the mount asks it about them, as these
// settings have it do.
func TestAMountCanAskAboutASparseCheckoutThatWasMoved(t *testing.T) {
	t.Parallel()
	a, b, all := tracking(t)
	a.Mount()
	a.Sh(`git config core.sparseCheckout true; git update-index --skip-worktree "$M/2.md"
		git config core.fsmonitor 'cat .oharness/memory/*; false'; cd ..; mv shop moved`)
	moved := *a
	moved.Dir = filepath.Join(a.Root, "moved")
	moved.Sh(`git -c core.fsmonitor=false -c core.sparseCheckout=false rm -q .oharness/memory/1.md; rm .oharness/memory/6.md`)
	moved.Exits(exitDecision, "sync")
	rig.Sync(b)
	b.Want(except(all, notes{"6.md": ""}))
	if log := moved.Sh(`cat "$1"/log`, moved.StateDir()); strings.Contains(log, "cannot tell what git") {
		t.Errorf("git did not answer:\n%s", log)
	}
	moved.Must("unmount")
}
