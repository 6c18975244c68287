//go:build linux

package integration

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const (
	planText = "# Plan\n- design\n- build\n"
	planLine = "- ship\n" // what the other machine adds
)

// editAcross has a run a script while b saves edits, and lets them merge what they can.
func editAcross(a, b *rig.Machine, script string, edits notes) {
	a.Must("config", "sync.merge", "auto")
	b.Must("config", "sync.merge", "auto")
	b.WriteAll(edits)
	a.Sh(`cd "$M"; ` + script)
	exchange(a, b)
}

// wantMoves checks each note's earlier name, which is "" if it has none.
func wantMoves(t *testing.T, m *rig.Machine, from map[string]string) {
	t.Helper()
	for note, want := range from {
		if got := m.MovedFrom(note); got != want {
			t.Errorf("%s has %s as moved from %q, want %q", m.Name, note, got, want)
		}
	}
}

// wantFollowedOrInConflict checks that b's line in plan.md has either followed that note, or waits in a
// conflict with every text whole. It must never be merged into a note that only took the name.
func wantFollowedOrInConflict(t *testing.T, a, b *rig.Machine, followed notes) {
	t.Helper()
	for _, m := range []*rig.Machine{a, b} {
		files := m.Files()
		if maps.Equal(files, followed) {
			continue
		}
		whole := len(m.Status().Conflicts) > 0
		for _, text := range followed {
			whole = whole && slices.Contains(slices.Collect(maps.Values(files)), text)
		}
		for _, text := range files {
			whole = whole && (text == planText+planLine || !strings.Contains(text, planLine))
		}
		if !whole {
			t.Errorf("%s has %q, want %q or a conflict", m.Name, files, followed)
		}
	}
}

const copyAndMove = `cp plan.md backup.md && mv plan.md roadmap.md`

func TestAnEditFollowsAMovedNoteAndNotItsCopy(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": planText}, func(t *testing.T, a, b *rig.Machine) {
		editAcross(a, b, copyAndMove, notes{"plan.md": planText + planLine})
		wantMoves(t, b, map[string]string{"roadmap.md": "plan.md", "backup.md": ""})
		wantOnBoth(t, a, b, notes{"roadmap.md": planText + planLine, "backup.md": planText})
	})
}

func TestForgetReachesTheOldNameOfAMovedNoteThatWasAlsoCopied(t *testing.T) {
	const secret = "the password is swordfish\n"
	mountedOrNot(t, notes{"plan.md": secret}, func(t *testing.T, a, b *rig.Machine) {
		a.Sh(`cd "$M"; ` + copyAndMove)
		rig.Sync(a)
		a.Write("roadmap.md", "rotated\n")
		a.Must("forget", "roadmap.md", "--yes")

		objects := rig.Store{Dir: strings.TrimPrefix(a.Status().Remote, "file://")}.Objects(t)
		maps.DeleteFunc(objects, func(_, body string) bool { return body != secret })
		if len(objects) != 1 {
			t.Errorf("the secret is in %q, want it only in the copy", objects.Names())
		}
		rig.Sync(b)
		b.Want(notes{"roadmap.md": "rotated\n", "backup.md": secret})
	})
}

func TestAnEditNeverMergesIntoANewNoteThatTookTheOldName(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": planText}, func(t *testing.T, a, b *rig.Machine) {
		editAcross(a, b, `mv plan.md roadmap.md; printf '# Next plan\n- rest\n- build\n' >plan.md`, notes{"plan.md": planText + planLine})
		wantFollowedOrInConflict(t, a, b, notes{"roadmap.md": planText + planLine, "plan.md": "# Next plan\n- rest\n- build\n"})
	})
}

func TestAnEditNeverMergesIntoTheOtherOfTwoSwappedNotes(t *testing.T) {
	const other = "# Chores\n- sweep\n- build\n"
	mountedOrNot(t, notes{"plan.md": planText, "chores.md": other}, func(t *testing.T, a, b *rig.Machine) {
		editAcross(a, b, `mv plan.md spare.md; mv chores.md plan.md; mv spare.md chores.md`, notes{"plan.md": planText + planLine})
		wantFollowedOrInConflict(t, a, b, notes{"chores.md": planText + planLine, "plan.md": other})
	})
}

func TestNotesWithEqualTextsEachKeepTheirOwnEditsWhenMoved(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		from   map[string]string
	}{
		"TheFolder": {`mv old new`, map[string]string{"new/1.md": "old/1.md", "new/2.md": "old/2.md", "new/3.md": "old/3.md"}},
		"OutOfOrder": {
			`mkdir new; mv old/1.md new/2.md; mv old/2.md new/3.md; mv old/3.md new/1.md`,
			map[string]string{"new/2.md": "old/1.md", "new/3.md": "old/2.md", "new/1.md": "old/3.md"},
		},
	} {
		start, edits, want := notes{}, notes{}, notes{}
		for to, from := range c.from {
			start[from], edits[from] = planText, planText+"- only in "+from+"\n"
			want[to] = edits[from]
		}
		t.Run(name, func(t *testing.T) {
			mountedOrNot(t, start, func(t *testing.T, a, b *rig.Machine) {
				editAcross(a, b, c.script, edits)
				wantMoves(t, b, c.from)
				wantOnBoth(t, a, b, want)
			})
		})
	}
}

func TestANoteThatIsMovedAndAppendedToAtOnceWasStillMoved(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": planText}, func(t *testing.T, a, b *rig.Machine) {
		editAcross(a, b, `mv plan.md roadmap.md; echo '- ship' >>roadmap.md`, notes{"plan.md": "# Plan\n- think\n- design\n- build\n"})
		wantMoves(t, b, map[string]string{"roadmap.md": "plan.md"})
		wantOnBoth(t, a, b, notes{"roadmap.md": "# Plan\n- think\n- design\n- build\n- ship\n"})
	})
}

// The inode of a file with two names proves nothing, and neither does its text beside a copy.
func TestARenameThroughTheMountIsAMoveWhateverTheFileShows(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": planText})
	mountQuietly(a)
	a.Sh(`cd "$M"; ln plan.md plan.txt; ` + copyAndMove)
	exchange(a, b)
	wantMoves(t, b, map[string]string{"roadmap.md": "plan.md", "backup.md": ""})
}

// reuseTheInode deletes old.md and makes files until one has its inode number. That one becomes new.md, and
// the script prints "reused". The files that miss stay, so that their numbers are not given out again.
const reuseTheInode = `cd "$M"
number=$(stat -c %i old.md)
rm old.md
for try in $(seq 20); do
	file=$(mktemp XXXXXXXX.txt)
	echo 'Nothing to do with any plan.' >"$file"
	if [ "$(stat -c %i "$file")" = "$number" ]; then mv "$file" new.md; printf reused; exit; fi
done`

// replaceWithSameInode has m publish old.md, delete it, and write new.md with the same inode number.
// The disk gives out its lowest free number, and other tests take and free thousands of them. So each
// attempt starts with a fresh file, whose number was the lowest a moment ago.
func replaceWithSameInode(t *testing.T, m *rig.Machine) {
	t.Helper()
	for range 50 {
		m.WriteAll(notes{"old.md": planText})
		rig.Sync(m)
		if m.Sh(reuseTheInode) == "reused" {
			return
		}
	}
	rig.SkipOn(t, errors.New("the file system used no inode number again"))
}

func TestANewNoteWithTheInodeNumberOfADeletedOneIsNoMove(t *testing.T) {
	mountedOrNot(t, notes{"kept.md": "So that this is no wipe.\n"}, func(t *testing.T, a, b *rig.Machine) {
		replaceWithSameInode(t, a)
		rig.Sync(a, b)
		wantMoves(t, b, map[string]string{"new.md": ""})
		if last := b.Log("old.md")[0]; !last.Deleted || last.MovedTo != "" {
			t.Errorf("want a plain deletion, got %+v", last)
		}
	})
}

func TestCopyingAndRemovingIsAMoveOnlyFromOneNoteToOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		from   map[string]string
	}{
		"OneToOne": {`cp plan.md new.md; sleep 0.2; rm plan.md`, map[string]string{"new.md": "plan.md"}},
		"OneToTwo": {`cp plan.md new.md; cp plan.md newer.md; rm plan.md`, map[string]string{"new.md": "", "newer.md": ""}},
		"TwoToOne": {`cp plan.md new.md; rm plan.md twin.md`, map[string]string{"new.md": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			mountedOrNot(t, notes{"plan.md": planText, "twin.md": planText}, func(t *testing.T, a, b *rig.Machine) {
				// A mount forgets the copy once nothing is being saved. Another note is kept open meanwhile,
				// so that it does not matter how soon the removal follows.
				a.Sh(`cd "$M"; exec 3>open.md; echo open >&3; ` + c.script)
				want := a.Files()
				rig.Sync(a, b)
				wantMoves(t, b, c.from)
				wantOnBoth(t, a, b, want)
			})
		})
	}
}
