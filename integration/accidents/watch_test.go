//go:build linux

package accidents

import (
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

// watch starts `ohmem sync --watch`, and returns once it has recorded and sent a save. stop sends
// SIGTERM and waits for a clean exit.
func watch(t *testing.T, m *rig.Machine, store rig.Store) (stop func()) {
	t.Helper()
	watcher := m.Command("ohmem", "sync", "--watch")
	rig.Check(t, watcher.Start())
	m.Write("watched.md", "watched\n")
	awaitStored(t, store, "watched.md")
	return func() {
		t.Helper()
		rig.Check(t, watcher.Process.Signal(syscall.SIGTERM))
		rig.Check(t, watcher.Wait())
	}
}

func TestAWatcherSyncsBothWaysAndPushesOnSIGTERM(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	a, b := inSync(t, store, notes{"plan.md": "one\n", "old.md": "old\n"})
	stop := watch(t, a, store)
	publish(b, "plan.md", "two\n")
	a.Await(notes{"plan.md": "two\n", "old.md": "old\n", "watched.md": "watched\n"})

	a.Sh(`cd "$M"; rm old.md; echo last >last.md`)
	stop()
	rig.Sync(b)
	b.Want(notes{"plan.md": "two\n", "last.md": "last\n", "watched.md": "watched\n"})
}

func TestRemovingTheDirectoryUnderAWatcherDeletesNothing(t *testing.T) {
	t.Parallel()
	for name, loss := range map[string]string{
		"TheMemory":          `rm -r "$M"`,
		"TheMemoryMovedAway": `mv "$M" ../aside`,
		"GitClean":           `git clean -fdxq; ohmem status`,
		"TheProject":         `origin=$(git remote get-url origin); cd ..; rm -rf shop; git clone -q "$origin" shop; ohmem -C shop status`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := rig.Folder(t)
			a, b := inSync(t, store, notes{"plan.md": "plan\n"}) // too few to be held as a wipe
			stop := watch(t, a, store)
			a.Sh(loss)
			want := notes{"plan.md": "plan\n", "watched.md": "watched\n"}
			a.Await(want)
			a.Write("after.md", "after\n")
			stop()
			rig.Sync(b)
			b.Want(with(want, notes{"after.md": "after\n"}))
			wantNoDeletion(t, b)
		})
	}
}

func TestAWatcherLeavesAloneAnotherProjectPutInItsPlace(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a := alone(t, store, notes{"plan.md": "plan\n"})
	stop := watch(t, a, store)
	a.Sh(`cd ..; git clone -q "$1" other; mkdir -p other/.oharness/memory; echo private >other/.oharness/memory/other.md
		mv shop old; mv other shop; rm -rf old`, rig.NewProject(t).Origin)
	stop() // a watcher ends with a last scan and push, so it has met the other project by now
	if a.Want(notes{"other.md": "private\n"}); store.Objects(t).Mention("other.md") {
		t.Error("the other project's note was sent")
	}
}
