//go:build linux

package integration

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"ohmem/integration/internal/rig"
)

var onePlan = notes{"plan.md": "ship on Monday\n"}

func TestEditsThatKeepSizeAndTimeStillConflict(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Sh(`touch -r "$M/plan.md" was; echo ship on Friday >"$M/plan.md"; touch -r was "$M/plan.md"`)
		b.Sh(`echo ship on Sunday >"$M/plan.md"; touch -d yesterday "$M/plan.md"`)
		exchange(a, b)
		wantConflict(t, a, b, "plan", "ship on Friday\n", "ship on Sunday\n")
	})
}

func TestTheSameEditOnBothIsNoConflict(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Write("plan.md", "ship on Friday\n")
		b.Write("plan.md", "ship on Friday\n")
		exchange(a, b)
		wantOnBoth(t, a, b, notes{"plan.md": "ship on Friday\n"})
		b.Write("plan.md", "shipped\n")
		rig.Sync(b, a)
		wantOnBoth(t, a, b, notes{"plan.md": "shipped\n"})
	})
}

func TestEqualFoldersWithNoBaselineAreNoConflict(t *testing.T) {
	t.Parallel()
	a, b := rig.Pair(t, rig.Folder(t))
	files := rig.Generate(5)
	a.WriteAll(files)
	b.WriteAll(files)
	exchange(a, b)
	wantOnBoth(t, a, b, files)
	edited := files.Names()[0]
	files[edited] = "edited\n"
	b.Write(edited, files[edited])
	rig.Sync(b, a)
	wantOnBoth(t, a, b, files)
}

func TestAnEmptyNewNoteDoesNotReplaceOneWithText(t *testing.T) {
	mountedOrNot(t, nil, func(t *testing.T, a, b *rig.Machine) {
		a.Write("idea.md", "text\n")
		b.Write("idea.md", "")
		exchange(a, b)
		wantConflict(t, a, b, "idea", "text\n", "")
	})
}

func TestDeletingAFolderSparesWhatChangedElsewhere(t *testing.T) {
	start := notes{"old/edited.md": "first\n", "old/untouched.md": "second\n", "other.md": "third\n"}
	mountedOrNot(t, start, func(t *testing.T, a, b *rig.Machine) {
		a.Remove("old")
		b.WriteAll(notes{"old/edited.md": "edit\n", "old/new.md": "new\n"})
		exchange(a, b)
		a.Want(notes{"old/edited.conflict.md": "edit\n", "old/new.md": "new\n", "other.md": "third\n"})
		wantMentions(t, b.Read("old/edited.conflict.md"), "deleted")
		b.Remove("old/edited.conflict.md")
		rig.Sync(b, a)
		wantOnBoth(t, a, b, notes{"old/edited.md": "edit\n", "old/new.md": "new\n", "other.md": "third\n"})
	})
}

func TestTakingTheNoticeOfADeletionDeletesTheNote(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Remove("plan.md")
		b.Write("plan.md", "ship on Friday\n")
		rig.Sync(a, b)
		b.Sh(`cd "$M"; mv plan.conflict.md plan.md`)
		rig.Sync(b, a)
		wantOnBoth(t, a, b, nil)
		wantBackup(t, b, "ship on Friday\n")
	})
}

func wantBackup(t *testing.T, m *rig.Machine, text string) {
	t.Helper()
	if backups := m.Backups(); !backups.Mention(text) {
		t.Errorf("%s has no backup of %q, only %q", m.Name, text, backups)
	}
}

func TestAnEditOfARenamedNoteIsKeptAndToldWhereItWent(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Sh(`cd "$M"; mkdir done; mv plan.md done/launch.md`)
		b.Write("plan.md", "ship on Friday\n")
		exchange(a, b)
		notice := b.Read("plan.conflict.md")
		wantMentions(t, notice, "done/launch.md")
		a.Want(notes{"done/launch.md": "ship on Monday\n", "plan.conflict.md": "ship on Friday\n"})
		b.Want(notes{"done/launch.md": "ship on Monday\n", "plan.md": "ship on Friday\n", "plan.conflict.md": notice})
		b.Must("resolve", "plan.md", "--merge")
		rig.Sync(b, a)
		wantOnBoth(t, a, b, notes{"done/launch.md": "ship on Friday\n"})
	})
}

// While b is away the deletion is sealed into a segment, and all replaced text is collected.
func TestADeletionReachesAMachineThatWasLongAway(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), onePlan)
	a.Remove("plan.md")
	rig.Sync(a)
	since := notes{}
	for i := range 150 {
		since[fmt.Sprint(i, ".md")] = fmt.Sprintln("note", i)
	}
	a.WriteAll(since)
	rig.Sync(a)
	a.Must("gc", "--keep", "0s")
	b.Sh(`touch -d '1 year ago' "$M/plan.md"`)
	rig.Sync(b, a)
	wantOnBoth(t, a, b, since)
	wantBackup(t, b, onePlan["plan.md"])
}

func TestANoteDeletedAndMadeAgainExistsOnBoth(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		for _, told := range [][]*rig.Machine{{a, b}, {a}, nil} {
			a.Remove("plan.md")
			a.Status()
			rig.Sync(told...)
			a.WriteAll(onePlan)
			rig.Sync(a, b)
			wantOnBoth(t, a, b, onePlan)
		}
	})
}

func TestEachOtherVersionHasOneSiblingHoweverLongAConflictLasts(t *testing.T) {
	t.Parallel()
	store, project := rig.Folder(t), rig.NewProject(t)
	machines := []*rig.Machine{project.Machine("a"), project.Machine("b"), project.Machine("c")}
	machines[0].WriteAll(onePlan)
	for _, m := range machines {
		m.Login(store)
		rig.Sync(m)
	}
	mountQuietly(machines[:2]...)
	for round, editing := range [][]*rig.Machine{machines[:2], machines[:2], machines, machines} {
		var versions []string
		for i, m := range editing {
			versions = append(versions, fmt.Sprintln(m.Name, "in round", round))
			m.Write("plan.md", versions[i])
		}
		rig.Sync(slices.Concat(editing, editing[:len(editing)-1])...)
		for i, m := range editing {
			files := m.Files()
			names := []string{"plan.2.conflict.md", "plan.conflict.md", "plan.md"}[3-len(editing):]
			if !slices.Equal(files.Names(), names) || files["plan.md"] != versions[i] || !slices.Equal(slices.Sorted(maps.Values(files)), versions) {
				t.Fatalf("in round %d, %s has %q", round, m.Name, files)
			}
		}
	}
}

func TestAnEditMadeDuringAResolutionIsKept(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Write("plan.md", "from a\n")
		b.Write("plan.md", "from b\n")
		exchange(a, b)
		a.Remove("plan.conflict.md")
		b.Write("plan.md", "from b, again\n")
		exchange(a, b)
		wantConflict(t, a, b, "plan", "from a\n", "from b, again\n")
	})
}

func TestEachWayToResolveSettlesBothMachinesAndBacksUpTheLoser(t *testing.T) {
	ways := []struct{ script, winner, loser string }{
		{`rm 0.conflict.md`, "a's 0\n", "b's 0\n"},
		{`mv 1.conflict.md 1.md`, "b's 1\n", "a's 1\n"},
		{`ohmem resolve 2.md --mine || [ $? = 3 ]`, "a's 2\n", "b's 2\n"},
		{`ohmem resolve 3.md --theirs || [ $? = 3 ]`, "b's 3\n", "a's 3\n"},
		{`echo both >4.md; rm 4.conflict.md`, "both\n", "b's 4\n"},
		{`cp 5.conflict.md 5.md; ohmem log 5.md; rm -f 5.conflict.md`, "b's 5\n", "a's 5\n"},
		{`echo more >>6.conflict.md; cp 6.conflict.md 6.md; ohmem log 6.md; rm 6.conflict.md`, "b's 6\nmore\n", "a's 6\n"},
		{`echo more >>7.conflict.md; mv 7.conflict.md 7.md`, "b's 7\nmore\n", "a's 7\n"},
	}
	mountedOrNot(t, nil, func(t *testing.T, a, b *rig.Machine) {
		want := notes{}
		for i, way := range ways {
			name := fmt.Sprint(i, ".md")
			a.Write(name, fmt.Sprintln("a's", i))
			b.Write(name, fmt.Sprintln("b's", i))
			want[name] = way.winner
		}
		exchange(a, b)
		for _, way := range ways {
			a.Sh(`cd "$M"; ` + way.script)
		}
		a.Must("sync")
		b.Must("sync")
		wantOnBoth(t, a, b, want)
		for _, way := range ways {
			wantBackup(t, a, way.loser)
		}
	})
}

func TestARenameThatChangesOnlyCaseLeavesOneNote(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		a.Sh(`cd "$M"; mv plan.md Plan.md`)
		exchange(a, b)
		wantOnBoth(t, a, b, notes{"Plan.md": onePlan["plan.md"]})
	})
}

func TestBothUnicodeFormsOfANameAreOneNote(t *testing.T) {
	const composed, decomposed = "caf\u00e9.md", "cafe\u0301.md"
	mountedOrNot(t, nil, func(t *testing.T, a, b *rig.Machine) {
		a.Write(composed, "menu\n")
		b.Write(decomposed, "menu\n")
		exchange(a, b)
		b.Write(decomposed, "new menu\n")
		rig.Sync(b, a)
		a.Want(notes{composed: "new menu\n"})
		b.Want(notes{decomposed: "new menu\n"})
	})
}
