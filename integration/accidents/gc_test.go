//go:build linux

package accidents

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestGCRemovesOnlyOldTextAndSuitsAMachineThatWasAway(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a, away := inSync(t, store, notes{"plan.md": "superseded one\n", "deleted.md": "superseded two\n", "edited.md": "superseded three\n"})
		a.Remove("deleted.md")
		a.WriteAll(notes{"plan.md": "current plan\n", "edited.md": "from a\n"})
		rig.Sync(a)
		wantUnchanged := watchStore(t, store)
		wantMentions(t, a.Must("gc"), "removed 0 texts (0 B) from the store")
		wantMentions(t, a.Must("gc", "--keep", "0s", "--dry-run"), "would remove 3 texts (47 B) from the store")
		wantUnchanged()

		wantMentions(t, a.Must("gc", "--keep", "0s"), "removed 3 texts (47 B) from the store", "removed 3 texts (47 B) from the cache")
		if present(t, a, store).Mention("superseded ") || backups(a) > 0 {
			t.Errorf("old text is left in the store, or in the backups %q", a.Backups())
		}
		wantMentions(t, a.Exits(exitFailed, "restore", "deleted.md").Stderr, "deleted.md", "gc")
		a.Must("doctor", "--deep")

		publish(away, "edited.md", "from away\n")
		away.Want(notes{"plan.md": "current plan\n", "edited.md": "from away\n", "edited.conflict.md": "from a\n"})
	})
}

func TestGCKeepsWhatAnOpenConflictNeeds(t *testing.T) {
	t.Parallel()
	store, project := rig.Folder(t), rig.NewProject(t)
	a, b, late := project.Machine("a"), project.Machine("b"), project.Machine("late")
	for _, m := range []*rig.Machine{a, b, late} {
		m.Login(store)
	}
	publish(a, "plan.md", "one\ntwo\nthree\n")
	rig.Sync(b)
	publish(a, "plan.md", "ONE\ntwo\nthree\n")
	publish(b, "plan.md", "one\ntwo\nTHREE\n")
	a.Must("gc", "--keep", "0s") // a learns of the conflict only now
	rig.Sync(late)
	for _, m := range []*rig.Machine{a, late} {
		m.Must("resolve", "plan.md", "--merge")
		m.Want(notes{"plan.md": "ONE\ntwo\nTHREE\n"})
	}
}

func TestGCSparesAPushThatHasUploadedAndNotYetSwapped(t *testing.T) {
	t.Parallel()
	bucket, project := rig.FakeS3(t), rig.NewProject(t)
	proxy := rig.NewProxy(t, bucket)
	a, pusher := project.Machine("a"), project.Machine("pusher")
	a.Login(bucket)
	pusher.Login(proxy.Store)
	publish(a, "plan.md", "one\n")
	publish(a, "plan.md", "two\n")
	rig.Sync(pusher)

	pushed := with(numbered(130), notes{"plan.md": "one\n"}) // enough to seal a segment, and the very text that gc removes
	pusher.WriteAll(pushed)
	swapping, release := proxy.Hold(rig.Request.IsSwap)
	result := make(chan rig.Result)
	go func() { result <- pusher.Run("sync") }()
	rig.Until(t, "the push is about to swap", swapping)
	a.Must("gc", "--keep", "0s")
	release()
	if r := <-result; r.Code != 0 {
		t.Fatal(r)
	}
	a.Must("sync")
	a.Want(pushed)
}

func TestGCRemovesOldDraftsWhileSignedOut(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Write("plan.md", "a first thought\n")
	first := "plan.md@" + a.Log("plan.md")[0].ID
	a.Write("plan.md", "the plan\n")
	a.Must("gc")
	wantMentions(t, a.Must("show", first), "a first thought")
	wantMentions(t, a.Must("gc", "--keep", "0s"), "removed 1 text (16 B) from the cache")
	wantMentions(t, a.Exits(exitFailed, "show", first).Stderr, "removed by ohmem gc")
	wantMentions(t, a.Must("show", "plan.md"), "the plan")
}

func TestGCAndForgetFindOldTextInAnEncryptedStore(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t).Encrypted(t)
	a, late := rig.Pair(t, store)
	a.WriteAll(notes{"plan.md": "old plan\n", "keys.md": secret + "\n"})
	rig.Sync(a)
	objects := len(store.Objects(t))
	a.WriteAll(notes{"plan.md": "new plan\n", "keys.md": "rotated\n"})
	rig.Sync(a)
	a.Must("forget", "keys.md", "--yes")
	wantMentions(t, a.Must("gc", "--keep", "0s"), "removed 1 text")
	if now := store.Objects(t).Names(); len(now) != objects {
		t.Errorf("want %d objects, as before the edits, got %q", objects, now)
	}
	rig.Sync(late)
	late.Want(notes{"plan.md": "new plan\n", "keys.md": "rotated\n"})
}
