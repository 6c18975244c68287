//go:build linux

package neighbours

import (
	"testing"

	"ohmem/integration/internal/rig"
)

var fewNotes = map[string]notes{"One": {"a.md": "a\n"}, "Two": {"a.md": "a\n", "folder/b.md": "b\n"}}

func wantAllHeld(t *testing.T, m *rig.Machine, reason string, names ...string) {
	t.Helper()
	held := map[string]string{}
	for _, h := range m.Status().Held {
		held[h.Path] = h.Reason
	}
	for _, name := range names {
		if held[name] != reason {
			t.Errorf("%s is not held for %s: %v", name, reason, held)
		}
	}
	if len(held) != len(names) {
		t.Errorf("held are %v, want only %v", held, names)
	}
}

func TestNotesThatGoWithTheirMountedFolderAreHeld(t *testing.T) {
	t.Parallel()
	for how, removal := range map[string]string{
		"GitClean":           `git clean -fdxq`,
		"GitStash":           asTheReleaseLeftIt + `; git stash -uq`,
		"RemovingTheMemory":  `rm -rf "$M"`,
		"RemovingOHarness":   `rm -rf .oharness`,
		"RemovingTheProject": `cp -a .git ../git; rm -rf "$PWD" || mv ../git .git`,
	} {
		for count, start := range fewNotes {
			t.Run(how+count, func(t *testing.T) {
				t.Parallel()
				a, b := inSync(t, rig.Folder(t), start)
				a.Mount()
				a.Sh(removal + ` || true`)
				a.Exits(exitDecision, "sync")
				wantAllHeld(t, a, "wipe", start.Names()...)
				rig.Sync(b)
				b.Want(start)
				a.Must("restore", "--deleted")
				a.Want(start)
			})
		}
	}
}

func TestAnUnpublishedNoteThatGoesWithItsFolderComesBackToo(t *testing.T) {
	t.Parallel()
	a, _ := inSync(t, rig.Folder(t), notes{"a.md": "a\n"})
	a.Must("config", "sync.auto_push", "false")
	a.Mount()
	a.Write("offline.md", "not pushed yet\n")
	a.Sh(`git clean -fdxq || true`)
	a.Must("restore", "--deleted")
	a.Want(notes{"a.md": "a\n", "offline.md": "not pushed yet\n"})
}

func TestRemovingTheLastNotesByNameStillSyncs(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		a, b := inSync(t, rig.Folder(t), fewNotes["Two"])
		mount(a)
		a.Sh(`cd "$M"; ls; rm -r *`)
		rig.Sync(a, b)
		b.Want(notes{})
	})
}

func TestAReplacedFolderIsFilledAgain(t *testing.T) {
	t.Parallel()
	for how, replace := range map[string]string{
		"RemovedAndMadeAgain": `rm -r "$M"; mkdir "$M"`,
		"MovedAside":          `mv "$M" ../aside; mkdir "$M"`,
		"Stashed":             asTheReleaseLeftIt + `; git stash -uq; mkdir -p "$M"`,
		"AddedAndReset":       asTheReleaseLeftIt + `; git add -A; git reset -q --hard; mkdir -p "$M"`,
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			a, b := rig.NewProject(t).OnDisk().Pair(rig.Folder(t)) // where the new folder may get the old one's inode
			a.WriteAll(fewNotes["Two"])
			rig.Sync(a, b)
			a.Sh(replace)
			a.Write("new.md", "new\n")
			rig.Sync(a, b)
			want := notes{"a.md": "a\n", "folder/b.md": "b\n", "new.md": "new\n"}
			a.Want(want)
			b.Want(want)
		})
	}
}
