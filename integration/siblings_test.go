//go:build linux

package integration

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTakingTheirsEndsAConflictInAReadOnlyVault(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		b.Must("config", "sync.role", "read-only")
		b.Write("plan.md", "from b\n")
		a.Write("plan.md", "from a\n")
		rig.Sync(a, b)
		b.Must("resolve", "plan.md", "--theirs")
		if pending := b.Status().Pending; pending != 0 {
			t.Errorf("%d notes wait for a push that cannot come", pending)
		}
		a.Write("plan.md", "from a, again\n")
		rig.Sync(a, b)
		b.Want(notes{"plan.md": "from a, again\n"})
	})
}

// disagree puts a note in conflict, with "from a" and "from b" after its first line.
func disagree(a, b *rig.Machine, name string) {
	a.Write(name, "start\nfrom a\n")
	b.Write(name, "start\nfrom b\n")
	exchange(a, b)
}

func TestKeepingMineSparesWhatReachedTheSiblingAfterItWasRead(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string]struct{ read, keep string }{
		"Files":    {"cat plan.conflict.md", "rm plan.conflict.md"},
		"Commands": {"ohmem conflicts", "ohmem resolve plan.md --mine || test $? = 3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := inSync(t, rig.Folder(t), notes{"plan.md": "start\n"})
			mountQuietly(a)
			disagree(a, b, "plan.md")
			a.Sh(`cd "$M"; ` + steps.read)
			b.Write("plan.md", "start\nfrom b\nunseen\n")
			rig.Sync(b, a)
			a.Sh(`cd "$M"; echo "from b" >>plan.md; ` + steps.keep)
			exchange(a, b)
			wantConflict(t, a, b, "plan", "start\nfrom a\nfrom b\n", "start\nfrom b\nunseen\n")

			a.Sh(`cd "$M"; ` + steps.keep)
			exchange(a, b)
			wantOnBoth(t, a, b, notes{"plan.md": "start\nfrom a\nfrom b\n"})
		})
	}
}

func TestRenamingANoteAndThenItsSiblingSettlesNothing(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		disagree(a, b, "plan.md")
		a.Sh(`cd "$M"; mv plan.md new.md; ohmem status; mv plan.conflict.md new.conflict.md`)
		exchange(a, b)
		wantMentions(t, b.Read("plan.conflict.md"), "new.md", "--merge")
		b.Must("resolve", "plan.md", "--merge")
		wantLines(t, b.Read("new.md"), []string{"start\n", "from a\n", "from b\n"})
	})
}

func TestCopyingTheNoticeOfADeletionOverTheNoteDeletesIt(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		a.Remove("plan.md")
		b.Write("plan.md", "from b\n")
		exchange(a, b)
		b.Sh(`cd "$M"; cp plan.conflict.md plan.md`)
		exchange(b, a)
		wantOnBoth(t, a, b, notes{})
	})
}

func TestTakingTheirsDoesNotPassOverEditsToTheSibling(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		disagree(a, b, "plan.md")
		a.Write("plan.conflict.md", "combined\n")
		wantMentions(t, a.Exits(1, "resolve", "plan.md", "--theirs").Stderr, "plan.conflict.md has been edited", "move it over")
		a.Want(notes{"plan.md": "start\nfrom a\n", "plan.conflict.md": "combined\n"})
	})
}

func TestRestoringADeletedConflictGivesEachMachineItsOwnVersion(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		deletion     string
		byTheDeleter bool
	}{
		"AtOnce":          {`rm -r "$M/d"`, true},
		"OneAfterAnother": {`rm "$M/d/plan.md"; ohmem status; rm -r "$M/d"`, true},
		"Elsewhere":       {`rm -r "$M/d"`, false},
	} {
		t.Run(name, func(t *testing.T) {
			mountedOrNot(t, notes{"d/plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
				disagree(a, b, "d/plan.md")
				a.Sh(c.deletion)
				exchange(a, b)
				wantOnBoth(t, a, b, notes{})
				if !c.byTheDeleter {
					a, b = b, a
				}
				if said := a.Must("restore", "--deleted"); said != "restored d/plan.md\n" {
					t.Errorf("restore says %q", said)
				}
				a.Want(notes{"d/plan.md": "start\nfrom " + a.Name + "\n", "d/plan.conflict.md": "start\nfrom " + b.Name + "\n"})
			})
		})
	}
}

func TestRestoringAMomentOfAConflictGivesEachMachineItsOwnVersion(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "start\n"})
	disagree(a, b, "plan.md")
	then := rig.Moment(t)
	a.Must("resolve", "plan.md", "--merge")
	exchange(a, b)
	for _, m := range []*rig.Machine{a, b} {
		m.Must("restore", "--at", then)
		m.Want(notes{"plan.md": "start\nfrom " + m.Name + "\n"})
	}
}

func TestGitCleanSettlesNoConflict(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		disagree(a, b, "plan.md")
		a.Sh(`git add -f "$M/plan.md"; git clean -fdx`)
		exchange(a, b)
		wantConflict(t, a, b, "plan", "start\nfrom a\n", "start\nfrom b\n")
		a.Remove("plan.conflict.md")
		exchange(a, b)
		wantOnBoth(t, a, b, notes{"plan.md": "start\nfrom a\n"})
	})
}
