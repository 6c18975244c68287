//go:build linux

package accidents

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAMachineThatJoinedLateFetchesOldText(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a, b := rig.Pair(t, store)
		a.Write("deleted.md", "deleted\n")
		publish(a, "plan.md", "one\n")
		publish(a, "plan.md", "two\n")
		a.Remove("deleted.md")
		publish(a, "plan.md", "three\n")
		rig.Sync(b)
		log := b.Log("plan.md")
		one, two := log[2].ID[:6], log[1].ID[:6]

		b.Must("sync", "off")
		wantMentions(t, b.Exits(exitOff, "show", "plan.md@"+one).Stderr, "plan.md", "sync on")
		b.Must("sync", "on")
		wantMentions(t, b.Must("diff", "plan.md", one, two), "-one\n+two\n")
		b.Must("restore", "deleted.md")
		b.Must("logout")
		b.Must("restore", "plan.md@"+one)
		b.Want(notes{"plan.md": "one\n", "deleted.md": "deleted\n"})
	})
}

func TestHistoryFollowsAMoveAndNamesWhoSaved(t *testing.T) {
	t.Parallel()
	a, b := rig.Pair(t, rig.Folder(t))
	a.Mount()
	publish(a, "old.md", "one\n")
	a.Sh(`cd "$M"; sed -i s/one/two/ old.md`)
	rig.Sync(a)
	a.Sh(`cd "$M"; mv old.md new.md`)
	rig.Sync(a, b)

	wantMentions(t, b.Must("log", "new.md"), "moved from old.md", "sed")
	log := b.Log("new.md")
	first := log[len(log)-1]
	if got := b.Must("show", "new.md@"+first.ID[:8]); got != "one\n" {
		t.Errorf("the first revision shows as %q", got)
	}
	b.Must("restore", "new.md@"+first.ID[:8])
	rig.Sync(b)
	a.Await(notes{"new.md": "one\n"})
}

func TestRestoringAnEarlierMomentReachesOtherMachinesAndCanBeUndone(t *testing.T) {
	t.Parallel()
	before := with(numbered(2), notes{"moved.md": "moved\n"})
	a, b := rig.Pair(t, rig.Folder(t))
	a.WriteAll(before)
	rig.Sync(a)
	then := rig.Moment(t)
	a.Sh(`cd "$M"; rm -r folder; echo edited >01.md; echo new >new.md; mv moved.md there.md`)
	rig.Sync(a, b)
	after, lately := a.Files(), rig.Moment(t)

	b.Mount()
	b.Must("restore", "--at", then)
	b.Want(before)
	rig.Sync(b, a)
	a.Want(before)

	a.Must("restore", "--at", lately)
	rig.Sync(a)
	b.Await(after)
}

func TestTheLoserOfAConflictCanBeRestored(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "start\n"})
	publish(a, "plan.md", "from a\n")
	publish(b, "plan.md", "from b\n")
	b.Must("resolve", "plan.md", "--theirs")
	b.Must("restore", "plan.md")
	rig.Sync(b, a)
	a.Want(notes{"plan.md": "from b\n"})
}

func TestTheLogMarksAMergeAndRestoreUndoesIt(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "one\ntwo\nthree\n"})
	publish(a, "plan.md", "ONE\ntwo\nthree\n")
	publish(b, "plan.md", "one\ntwo\nTHREE\n")
	b.Must("resolve", "plan.md", "--merge")
	wantMentions(t, b.Must("log", "plan.md"), "(merge, draft)")
	b.Must("restore", "plan.md")
	b.Want(notes{"plan.md": "one\ntwo\nTHREE\n"})
}
