//go:build linux

package neighbours

import (
	"path/filepath"
	"testing"

	"ohmem/integration/internal/rig"
)

// bareWorktrees returns a bare clone's path, and the machine in each of its two worktrees.
func bareWorktrees(t *testing.T) (bare string, one, two *rig.Machine) {
	m := rig.NewProject(t).Machine("a")
	m.Sh(`cd ..; git clone -q --bare shop shop.git; git -C shop.git worktree add -q ../one main; git -C shop.git worktree add -q ../two`)
	in := func(dir string) *rig.Machine {
		there := *m
		there.Dir = filepath.Join(m.Root, dir)
		return &there
	}
	return filepath.Join(m.Root, "shop.git"), in("one"), in("two")
}

func TestTheWorktreesOfABareRepositoryHaveOneMemory(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	bare, one, two := bareWorktrees(t)
	one.Login(rig.Folder(t))
	mustSay(t, one.Must("mount"), filepath.Join(bare, ".oharness", "memory"))
	one.Write("plan.md", "sell hats\n")
	syncsQuietly(t, two)
	mustSay(t, two.Sh(`cat "$M/plan.md"; cd "$M"; ohmem status`), "sell hats", "(mounted)")

	// Git gives a hook the worktree's GIT_DIR and index.
	mustSay(t, two.Sh(`mkdir -p "$1/hooks"; printf '#!/bin/sh\nohmem show plan.md\n' >"$1/hooks/pre-commit"; chmod +x "$1/hooks/pre-commit"
		git commit --allow-empty -m work 2>&1`, bare), "sell hats")
	if changes := two.Sh(`git worktree remove ../one; git status --porcelain`); changes != "" {
		t.Errorf("git sees %q", changes)
	}
	mustSay(t, two.Must("show", "plan.md"), "sell hats")
	for _, probe := range []string{"identity", "tracked_notes", "checkouts", "origin"} {
		if warning := doctorsWarning(t, two, probe); warning != "" {
			t.Errorf("doctor warns: %s", warning)
		}
	}
	two.Must("unmount")
}

func TestTheReleasedVersionsVaultsInTwoWorktreesWorkAndAreToldOf(t *testing.T) {
	t.Parallel()
	_, one, two := bareWorktrees(t)
	for name, m := range map[string]*rig.Machine{"one.md": one, "two.md": two} {
		old := *m
		old.Bin = rig.ReleasedBin(t)
		old.Sh(`mkdir -p "$M"; echo text >"$M/$1"; ohmem status`, name)
		mustSay(t, m.Must("log"), name)
	}
	mustSay(t, two.Exits(0, "config").Stderr, "warning:", one.Dir, "a memory of its own")
	mustSay(t, doctorsWarning(t, two, "checkouts"), one.Dir, "unmount the notes of "+two.Dir, "ohmem import")

	two.Sh(`mv .oharness ../aside; ohmem import ../aside/memory`)
	one.Want(notes{"one.md": "text\n", "two.md": "text\n"})
	if left := doctorsWarning(t, two, "checkouts"); left != "" {
		t.Errorf("doctor still warns: %s", left)
	}
}

func TestAWorktreeThatGitGaveNotesIsToldOfTheOtherVault(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Write("plan.md", "sell hats\n")
	m.Sh(`ohmem status; git add -f "$M"; git commit -qm notes; git worktree add -q ../side`)
	mustSay(t, m.Exits(0, "-C", "../side", "status").Stderr, "warning:", m.Dir, "git tracks notes")
}
