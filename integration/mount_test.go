//go:build linux

package integration

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"ohmem/integration/internal/rig"
)

func TestAKilledDaemonLeavesThePlainDirectoryWithEverySave(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), onePlan)
	mountQuietly(a)
	files := notes{"plan.md": "ship on Friday\n", "new/idea.md": "new\n"}
	a.WriteAll(files)
	a.Kill()
	a.Want(files)
	a.Mount()
	rig.Sync(a, b)
	wantOnBoth(t, a, b, files)
}

func TestMountClearsWhatADaemonAndItsGuardLeftWhenKilled(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Mount()
	m.WriteAll(onePlan)
	guard, daemon := m.Processes("guard")[0], m.Daemon()
	rig.Check(t, syscall.Kill(guard, syscall.SIGSTOP))
	rig.Check(t, syscall.Kill(daemon, syscall.SIGKILL))
	rig.Check(t, syscall.Kill(guard, syscall.SIGKILL))
	m.Mount()
	m.Want(onePlan)
	wantPlainHistory(t, m, "plan.md", 1)
}

func TestAStaleSaveIsStillAConflictAfterAKill(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"list.md": list})
	mountQuietly(a)
	writer := startAgent(t, a)
	old := writer.read("list.md")
	fromAnotherMachine(a, b, "list.md", "- incoming\n")
	writer.do(inPlace, "list.md", old+"- mine\n")
	a.Kill()
	rig.Sync(a, b)
	wantConflict(t, a, b, "list", list+"- mine\n", list+"- incoming\n")
}

func TestEditsMadeWhileUnmountedOrRoundTheMountAreSent(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"before.md": "old\n", "bypass.md": "old\n", "gone.md": "old\n"})
	plain, err := os.OpenRoot(a.Path(""))
	rig.Check(t, err)
	defer plain.Close()
	a.Write("before.md", "while unmounted\n")
	a.Mount()
	b.Mount()
	a.Read("bypass.md")
	rig.Check(t, plain.WriteFile("bypass.md", []byte("bypassed the mount\n"), 0o644))
	rig.Check(t, plain.Remove("gone.md"))
	want := notes{"before.md": "while unmounted\n", "bypass.md": "bypassed the mount\n"}
	a.Await(want)
	b.Await(want)
}

func TestAWatcherHearsOfIncomingChanges(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "old\n", "gone.md": "old\n"})
	a.Mount()
	b.Mount()
	watcher, err := fsnotify.NewWatcher()
	rig.Check(t, err)
	defer watcher.Close()
	rig.Check(t, watcher.Add(b.Path("")))
	a.Sh(`cd "$M"; echo changed >plan.md; echo new >new.md; rm gone.md`)

	unheard := map[string]fsnotify.Op{b.Path("plan.md"): fsnotify.Write, b.Path("new.md"): fsnotify.Create, b.Path("gone.md"): fsnotify.Remove}
	for deadline := time.After(rig.Patience); len(unheard) > 0; {
		select {
		case event := <-watcher.Events:
			if event.Has(unheard[event.Name]) {
				delete(unheard, event.Name)
			}
		case <-deadline:
			t.Fatalf("it never heard of %v", unheard)
		}
	}
	b.Want(notes{"plan.md": "changed\n", "new.md": "new\n"})
}

func TestRealNotesTravelConflictAndRemainThroughMinIO(t *testing.T) {
	t.Parallel()
	files := rig.RealNotes(t)
	a, b := rig.Pair(t, rig.StartMinIO(t).Store)
	a.Mount()
	b.Mount()
	a.WriteAll(files)
	b.AwaitStatus(func(s rig.Status) bool { return s.Notes == len(files) })
	b.Await(files)

	disputed := files.Names()[:3]
	const top, bottom = "Noted on a.\n\n", "\nNoted on b.\n"
	b.Must("sync", "off")
	for _, name := range disputed {
		a.Write(name, top+files[name])
		b.Write(name, files[name]+bottom)
	}
	b.Must("sync", "on")
	a.AwaitStatus(func(s rig.Status) bool { return len(s.Conflicts) == len(disputed) })
	b.AwaitStatus(func(s rig.Status) bool { return len(s.Conflicts) == len(disputed) })
	a.Remove(siblingOf(disputed[0]))
	a.Sh(`cd "$M"; mv "$1" "$2"`, siblingOf(disputed[1]), disputed[1])
	a.Must("resolve", disputed[2], "--merge")
	files[disputed[0]] = top + files[disputed[0]]
	files[disputed[1]] += bottom
	files[disputed[2]] = top + files[disputed[2]] + bottom
	b.AwaitStatus(func(s rig.Status) bool { return len(s.Conflicts) == 0 })
	b.Await(files)

	for _, m := range []*rig.Machine{a, b} {
		if m.Unmount(); m.Mounted() {
			t.Errorf("%s is still mounted", m.Name)
		}
		m.Want(files)
	}
}
