package replica

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// saveFrom adds a version of a.md that was made from a given revision, as a save from an old read does.
func (b bench) saveFrom(parent note.ID, text string) (id note.ID) {
	rev := note.Revision{Path: "a.md", Kind: note.Save, Parents: []note.ID{parent}}.WithBody([]byte(text))
	b.ok(b.locked(func() error {
		return b.ledger.Update(b.ledger.Record("a.md"), func(e ledger.Editor) { id = e.Draft(rev, []byte(text)).ID })
	}))
	return id
}

func (b bench) read(file string) string {
	text, err := os.ReadFile(filepath.Join(b.root, file))
	b.ok(err)
	return string(text)
}

func (b bench) wantSiblings(want int) {
	b.t.Helper()
	if got, _ := filepath.Glob(filepath.Join(b.root, "*.conflict.md")); len(got) != want {
		b.t.Errorf("there are %d siblings, want %d", len(got), want)
	}
}

func sharing(t *testing.T, text string) (here, there bench) {
	here, there = newBench(t, plainDisk), newBench(t, plainDisk)
	here.save("a.md", text)
	here.publish(there)
	return here, there
}

func TestOneMergeSettlesManyVersionsWhoseBasesWereNeverPublished(t *testing.T) {
	const many = 110
	text := "# Memory\n\n"
	here, there := sharing(t, text)
	trunk := here.Notes()[0].ID
	for i := range many {
		here.saveFrom(trunk, text+fmt.Sprintf("- branch%d\n", i))
		text += fmt.Sprintf("- trunk%d\n", i)
		if trunk = here.saveFrom(trunk, text); i%10 == 9 {
			here.publish(there)
		}
	}
	there.wantSiblings(many)
	_, err := there.Resolve(Edit{Path: "a.md", Program: "test"}, MergeBoth)
	there.ok(err)
	there.publish(here)
	here.wantSiblings(0)
	if got := here.read("a.md"); strings.Count(got, "- branch") != many || strings.Count(got, "- trunk") != many {
		t.Errorf("the note is %q", got)
	}
}

func TestAHeldVersionIsLeftOutOfAMergeOfTheOthers(t *testing.T) {
	here, _ := sharing(t, "- a\n")
	base := here.Notes()[0].ID
	here.save("a.md", "- a\n- b\n")
	here.settle()
	here.saveFrom(base, "- a\n- "+gitHubToken()+"\n")
	here.saveFrom(base, "- c\n- a\n")
	here.settle()

	made, err := here.Resolve(Edit{Path: "a.md", Program: "test"}, MergeBoth)
	here.ok(err)
	here.wantFile("a.md", "- c\n- a\n- b\n")
	c, err := here.Conflict("a.md")
	here.ok(err)
	if !made.Conflict || len(c.Sides) != 2 || !strings.Contains(fmt.Sprint(c.Sides[1].Obstacle), "held") {
		t.Errorf("the conflict is %+v", c)
	}
}

func TestAnEmptiedNoteYieldsToAWrittenOneOnceItIsNoLongerHeld(t *testing.T) {
	here, there := sharing(t, "a\n")
	here.save("b.md", "b\n")
	here.save("c.md", "c\n")
	here.publish(there)
	here.Link().SetAutoMerge(true)
	for _, file := range []string{"a.md", "b.md", "c.md"} {
		here.save(file, "")
	}
	here.settle()
	there.save("a.md", "a\nmore\n")
	there.publish(here)
	if _, err := here.Resolve(Edit{Path: "a.md", Program: "test"}, MergeBoth); !errors.Is(err, history.ErrConflict) {
		t.Errorf("merging a held version gives %v", err)
	}

	_, err := here.ConfirmDeletes()
	here.ok(err)
	here.publish(there)
	here.wantFile("a.md", "a\nmore\n")
	here.wantSiblings(0)
}
