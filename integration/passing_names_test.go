//go:build linux

package integration

import (
	"fmt"
	"testing"

	"ohmem/integration/internal/rig"
)

// These scripts use a note's name, such as tmp.md, for a file that is only on its way somewhere.

func TestNotesThatAScriptDestroysByMovingAreHeldAsAWipe(t *testing.T) {
	start := notes{}
	for i := 1; i <= 12; i++ {
		start[fmt.Sprintf("%d.md", i)] = fmt.Sprintf("note %d\n", i)
	}
	for name, step := range map[string]string{
		"AFailedFilterIsMovedOverEach": `: >tmp.md; mv tmp.md $i.md`,
		"EachIsMovedAsideAndRemoved":   `mv $i.md old.md; : >$i.md; rm old.md`,
		"EachIsMovedOverTheNext":       `mv $i.md $((i+1)).md`,
		"AllAreMovedToOneName":         `mv $i.md all.md`,
	} {
		t.Run(name, func(t *testing.T) {
			mountedOrNot(t, start, func(t *testing.T, a, b *rig.Machine) {
				a.Sh(`cd "$M"; for i in $(seq 12); do ` + step + `; done`)
				if held := a.Status().Held; len(held) < 10 || held[0].Reason != "wipe" {
					t.Fatalf("%v are held, want a wipe", held)
				}
				a.Must("restore", "--deleted")
				exchange(a, b)
				kept := map[string]bool{}
				for _, text := range b.Files() {
					kept[text] = true
				}
				for note, text := range start {
					if !kept[text] {
						t.Errorf("the text of %s is in none of %q", note, b.Files())
					}
				}
			})
		})
	}
}

func TestMovingManyNotesThroughOneNameIsNoWipe(t *testing.T) {
	start, want, from := notes{}, notes{}, map[string]string{}
	for i := 1; i <= 12; i++ {
		old, moved := fmt.Sprintf("%d.md", i), fmt.Sprintf("new-%d.md", i)
		start[old], want[moved], from[moved] = old, old, old
	}
	mountedOrNot(t, start, func(t *testing.T, a, b *rig.Machine) {
		a.Sh(`cd "$M"; for i in $(seq 12); do mv $i.md tmp.md; mv tmp.md new-$i.md; done`)
		exchange(a, b)
		wantOnBoth(t, a, b, want)
		wantMoves(t, b, from)
	})
}

func TestForgetSparesAnotherNoteThatPassedThroughTheSameName(t *testing.T) {
	mountedOrNot(t, notes{"a.md": "a\n", "b.md": "b\n"}, func(t *testing.T, a, _ *rig.Machine) {
		first := a.Log("b.md")[0].ID
		a.Sh(`cd "$M"; for f in b.md a.md; do mv $f tmp.md; echo more >>tmp.md; mv tmp.md $f; done`)
		rig.Sync(a)
		a.Must("forget", "a.md", "--yes")
		if got := a.Must("show", "b.md@"+first); got != "b\n" {
			t.Errorf("the first text of b.md is %q", got)
		}
	})
}

func TestRestoreGivesBackTheTextThatWasMovedAway(t *testing.T) {
	for name, script := range map[string]string{
		"AndWrittenAgain": `mv a.md old.md; echo wrong >a.md`,
		"InASwap":         `mv a.md tmp.md; mv b.md a.md; mv tmp.md b.md`,
	} {
		t.Run(name, func(t *testing.T) {
			mountedOrNot(t, notes{"a.md": "a\n", "b.md": "b\n"}, func(t *testing.T, a, _ *rig.Machine) {
				a.Sh(`cd "$M"; ` + script)
				a.Must("restore", "a.md")
				if got := a.Files()["a.md"]; got != "a\n" {
					t.Errorf("a.md is %q", got)
				}
			})
		})
	}
}

func TestANoteThatWasSavedBesideABackupCanBeMerged(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": planText}, func(t *testing.T, a, b *rig.Machine) {
		b.Write("plan.md", planText+planLine)
		a.Sh(`cd "$M"; mv plan.md plan.bak.md; sed s/design/think/ plan.bak.md >plan.md; rm plan.bak.md`)
		exchange(a, b)
		a.Must("resolve", "plan.md", "--merge")
		exchange(a, b)
		wantOnBoth(t, a, b, notes{"plan.md": "# Plan\n- think\n- build\n" + planLine})
	})
}
