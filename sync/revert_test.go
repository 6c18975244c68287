package sync_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ohmem/sync"
)

// play does steps such as "bad write a.md x y", "good move a.md b.md" and "good remove b.md". The first word
// is the session.
func (d *desk) play(script string, after func()) {
	for step := range strings.SplitSeq(script, "; ") {
		switch words := strings.Fields(step); d.as(words[0]) != nil {
		case words[1] == "write":
			d.write(words[2], strings.Join(words[3:], " "))
		case words[1] == "move":
			d.move(words[2], words[3])
		default:
			d.remove(words[2])
		}
		after()
	}
}

func TestRevertUndoesASessionAloneOnEveryMachine(t *testing.T) {
	for name, c := range map[string]struct{ script, want, obstacle string }{
		"an edit under a later one":        {"bad write a.md x y lie; good write a.md x y lie z", "a.md: x y z", ""},
		"a removed line":                   {"bad write a.md y; good write a.md y z", "a.md: x y z", ""},
		"turns with another session":       {"bad write a.md x y lie; good write a.md w x y lie; bad write a.md w x y fib", "a.md: w x y", ""},
		"a new note":                       {"bad write b.md lie; bad write b.md lie fib", "a.md: x y", ""},
		"a new note that was added to":     {"bad write b.md lie; good write b.md lie z", "a.md: x y; b.md: z", ""},
		"a line that has a twin":           {"bad write a.md x y lie; good write a.md x y lie lie", "a.md: x y lie", ""},
		"a line that was written again":    {"bad write a.md x y lie; good write a.md x y; other write a.md x y lie", "a.md: x y lie", ""},
		"a note that was written again":    {"bad write b.md z; good remove b.md; other write b.md z w", "a.md: x y; b.md: z w", ""},
		"a line that was put back by hand": {"bad write a.md x; good write a.md x y", "a.md: x y", ""},
		"a line that was moved later":      {"bad write a.md x y lie; good write a.md lie x y", "a.md: x y", ""},
		"a change of order":                {"bad write a.md y x junk; good write a.md y x", "a.md: x y", ""},
		"a deletion":                       {"bad remove a.md", "a.md: x y", ""},
		"an edit of what has gone":         {"bad write a.md x y lie; good remove a.md", "", ""},
		"an edit that was moved":           {"bad write a.md x y lie; good move a.md b.md; good write a.md lie", "a.md: lie; b.md: x y", ""},
		"a move under an edit":             {"bad move a.md b.md; good write b.md x y z", "a.md: x y z", ""},
		"a move under a move":              {"bad move a.md b.md; good move b.md c.md", "c.md: x y", ""},
		"a move and a new note":            {"bad move a.md b.md; bad write a.md lie", "a.md: x y", ""},
		"a move and a deletion":            {"bad move a.md b.md; bad remove b.md", "a.md: x y", ""},
		"a note put in another's place":    {"good write b.md z; bad remove a.md; bad move b.md a.md", "a.md: x y; b.md: z", ""},
		"a chain of moves":                 {"good write b.md z; bad move b.md c.md; bad move a.md b.md", "a.md: x y; b.md: z", ""},
		"a move whose name is taken":       {"bad move a.md b.md; good write a.md z", "a.md: z; b.md: x y", "b.md: another note has its old name"},
		"a deletion under a new note":      {"bad remove a.md; good write a.md z", "a.md: z", "a.md: it was deleted, and a different note"},
		"a line that was edited since": {
			"bad write a.md x port=2; bad write b.md lie; good write a.md x port=3", "a.md: x port=3", "a.md: later work has changed",
		},
	} {
		for _, elsewhere := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " elsewhere=", elsewhere), func(t *testing.T) {
				t.Parallel()
				d, other := twoDesks(t)
				d.write("a.md", "x y")
				d.write("z.md", "kept")
				exchange(d)
				if d.play(c.script, func() { exchange(d) }); elsewhere {
					exchange(other)
					d = other
				}
				for range 2 { // the second time does nothing more
					if got := d.revert("bad"); !strings.HasPrefix(got, c.obstacle) || c.obstacle == "" && got != "" {
						t.Errorf("the obstacles are %q, want %q", got, c.obstacle)
					}
					d.holds(strings.TrimPrefix(c.want+"; z.md: kept", "; "))
				}
			})
		}
	}
}

func TestRevertRespectsWhatLaterLinesBelongTo(t *testing.T) {
	const declined = "(declined)"
	for name, c := range map[string]struct{ before, bad, good, want string }{
		"a new section":           {"# A\n", "# A\n\n## B\n\n- lie\n", "# A\n\n## B\n\n- lie\n- z\n", "# A\n\n## B\n\n- z\n"},
		"a section of its own":    {"# A\n", "# A\n\n## B\n- lie\n", "# A\n\n## B\n- lie\n\n## C\n- z\n", "# A\n\n## C\n- z\n"},
		"a rewrite":               {"# A\n- x\n", "# B\n- lie\n", "# B\n- lie\n- z\n", "# A\n- x\n- z\n"},
		"a line before a rewrite": {"- x\n- y\n", "- x\n- lie\n", "- x\n- z\n- lie\n", "- x\n- z\n- y\n"},
		"the same line elsewhere": {"## A\n- x\n- y\n## B\n", "## A\n- y\n## B\n", "## A\n- y\n## B\n- x\n", "## A\n- x\n- y\n## B\n- x\n"},
		"a row":                   {"|a|\n|-|\n", "|a|\n|-|\n|lie|\n", "|a|\n|-|\n|lie|\n|z|\n", "|a|\n|-|\n|z|\n"},
		"a table":                 {"# A\n\n", "# A\n\n|a|\n|-|\n|lie|\n", "# A\n\n|a|\n|-|\n|lie|\n|z|\n", declined},
		"a block of code":         {"# A\n", "# A\n```\nlie\n```\n", "# A\n```\nlie\nz\n```\n", declined},
		"a nested item":           {"- x\n", "- x\n- lie\n", "- x\n- lie\n  - z\n", declined},
		"a line that was wrapped": {"- x\n", "- x\n\nAlways force the migrations.\n", "- x\n\nAlways force\nthe migrations.\n", declined},
		"no last line ending":     {"- x\n- y", "- x", "- w\n- x", "- w\n- x\n- y\n"},
		"a date that each sets": {
			"---\nupdated: 2026-01-01\n---\n- x\n", "---\nupdated: 2026-01-02\n---\n- lie\n- x\n",
			"---\nupdated: 2026-01-03\n---\n- lie\n- x\n- z\n", "---\nupdated: 2026-01-03\n---\n- x\n- z\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, _ := twoDesks(t)
			for _, turn := range [][2]string{{"", c.before}, {"bad", c.bad}, {"good", c.good}} {
				must(d.as(turn[0]).Write(d.edit("a.md"), []byte(turn[1])))
			}
			for range 2 {
				obstacles, got := d.revert("bad"), string(must(os.ReadFile(d.options.Dir+"/a.md")))
				if obstacles != "" && got == c.good {
					got = declined
				}
				if got != c.want || obstacles != "" && got != declined {
					t.Fatalf("the note is %q, want %q: %s", got, c.want, obstacles)
				}
			}
		})
	}
}

func TestARevertStaysDoneWhateverFollowsUnlessItIsItselfUndone(t *testing.T) {
	d, _ := twoDesks(t)
	d.play("good write a.md x; good write c.md y; bad write a.md x lie; bad write b.md lie; bad remove c.md", func() {})
	d.revert("bad")
	for _, path := range []string{"a.md", "b.md"} {
		must(d.Restore(t.Context(), d.as("").edit(path), ""))
	}
	d.holds("a.md: x lie; b.md: lie; c.md: y")
	d.revert("bad")
	d.holds("a.md: x; c.md: y")
	d.play("good write a.md x lie; good write b.md lie; good remove c.md", func() {})
	if obstacles := d.revert("bad"); obstacles != "" {
		t.Error(obstacles)
	}
	d.holds("a.md: x lie; b.md: lie")
}

func TestRevertKeepsANotesEncoding(t *testing.T) {
	wide := func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	for _, encode := range []func(string) string{
		wide, strings.NewReplacer("\n", "\r\n").Replace, strings.NewReplacer("x", "caf\xe9").Replace, func(s string) string { return "\xef\xbb\xbf" + s },
	} {
		d, _ := twoDesks(t)
		for _, turn := range [][2]string{{"good", "x y"}, {"bad", "x y lie"}, {"good", "w x y lie z"}} {
			must(d.as(turn[0]).Write(d.edit("a.md"), []byte(encode(listOf(turn[1])))))
		}
		obstacles := d.revert("bad")
		if got, want := string(must(os.ReadFile(d.options.Dir+"/a.md"))), encode(listOf("w x y z")); got != want {
			t.Errorf("the note is %q, want %q: %s", got, want, obstacles)
		}
	}
}

func TestRevertLeavesANoteThatIsInConflictOrHasChangedSinceThePlan(t *testing.T) {
	a, b := twoDesks(t)
	a.as("bad").write("a.md", "lie")
	a.write("b.md", "lie")
	b.write("a.md", "z")
	exchange(b, a)
	plan := must(a.PlanRevertSession(t.Context(), "bad"))
	must(0, os.WriteFile(a.options.Dir+"/b.md", []byte("- lie\n- unrecorded\n"), 0o600))
	done := must(a.Revert(plan, "test"))
	if len(done) != 2 || !strings.Contains(done[0].Obstacle, "in conflict") || !strings.Contains(done[1].Obstacle, "has changed since") {
		t.Errorf("the revert did %+v", done)
	}
	a.holds("a.conflict.md: z; a.md: lie; b.md: lie unrecorded")
	if _, err := a.Revert([]sync.Reversal{{Path: "b.md"}}, "test"); err == nil {
		t.Error("a plan that the vault did not make was carried out")
	}
}
