//go:build linux

package accidents

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAnEmptiedStoreStopsSyncUntilItIsResumed(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		project := rig.NewProject(t)
		a, fresh := project.Machine("a"), project.Machine("fresh")
		a.Login(store)
		empty := backUp(t, store)
		start := numbered(130) // more than the manifest itself holds
		a.WriteAll(start)
		rig.Sync(a)
		empty()

		wantUnchanged := watchStore(t, store)
		a.Write("new.md", "new\n")
		wantMentions(t, a.Exits(exitDecision, "sync").Stderr, "--resume")
		wantMentions(t, a.Must("sync", "--resume", "--dry-run"), "would republish 01.md")
		a.Exits(exitDecision, "sync")
		wantUnchanged()

		wantMentions(t, a.Must("sync", "--resume"), "republished 01.md", "pushed new.md")
		fresh.Login(store)
		fresh.Must("sync")
		a.Want(with(start, notes{"new.md": "new\n"}))
		fresh.Want(a.Files())
	})
}

func TestARestoredStoreLosesNothingEvenAfterOthersHavePushed(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a, b := inSync(t, store, notes{"both.md": "start\n", "gone.md": "gone\n"})
		restore := backUp(t, store)
		a.Remove("gone.md")
		onA := notes{"both.md": "from a\n", "a.md": "a\n"}
		a.WriteAll(onA)
		rig.Sync(a)
		restore()
		onB := notes{"both.md": "from b\n", "b.md": "b\n", "c.md": "c\n", "d.md": "the log is now the longer\n"}
		b.WriteAll(onB)
		rig.Sync(b)

		a.Exits(exitDecision, "sync")
		a.Want(onA)
		a.Exits(exitConflicts, "sync", "--resume")
		rig.Sync(b)
		a.Want(with(with(onB, onA), notes{"both.conflict.md": "from b\n"}))
		b.Want(with(with(onA, onB), notes{"both.conflict.md": "from a\n"}))
	})
}

func TestEveryMachineThatSawWhatWasLostCanResume(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a, b := inSync(t, store, notes{"plan.md": "one\n"})
		restore := backUp(t, store)
		publish(a, "plan.md", "two\n")
		publish(b, "b.md", "only b has this\n")
		restore()

		a.Must("sync", "--resume")
		b.Exits(exitDecision, "sync")
		b.Must("sync", "--resume")
		a.Must("sync")
		a.Want(notes{"plan.md": "two\n", "b.md": "only b has this\n"})
		b.Want(a.Files())
		if got := len(a.Log()); got != 3 {
			t.Errorf("want each of 3 revisions once, got:\n%s", a.Must("log"))
		}
	})
}

func TestAMountStopsAtTheGateAndStaysStoppedAfterARestart(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	a := alone(t, store, notes{"plan.md": "one\n"})
	restore := backUp(t, store)
	publish(a, "plan.md", "two\n")
	restore()
	wantUnchanged := watchStore(t, store)

	a.Mount()
	wantMentions(t, awaitState(a, "manual_resolution_required").Hint, "--resume")
	a.Write("new.md", "saved while stopped\n")
	a.Unmount()
	a.Mount()
	awaitState(a, "manual_resolution_required")
	wantUnchanged()

	a.Must("sync", "--resume")
	a.Write("plan.md", "three\n")
	awaitStored(t, store, "three\n")
	a.Want(notes{"plan.md": "three\n", "new.md": "saved while stopped\n"})
}
