package settle

import (
	"slices"
	"strings"
	"testing"

	"ohmem/sync/internal/note"
)

func TestEveryRenameIsAMoveAtOnce(t *testing.T) {
	for name, test := range map[string]struct{ script, want string }{
		"a note":                {"rename a.md c.md", "a.md>c.md"},
		"over another":          {"rename a.md b.md", "a.md>b.md"},
		"aside and back":        {"rename a.md a.md~; rename a.md~ a.md", "a.md>a.md~ a.md~>a.md"},
		"no note at either end": {"create 1 t; close 1; rename t u", "t>u"},
		"an exchange":           {"exchange a.md b.md", "a.md>b.md b.md>a.md"},
		"a folder":              {"rename d f", "d>f"},
		"one during a save":     {"open-trunc 1 d/a.md; write 1 x; rename d f; close 1", "d>f"},
		"two folders":           {"exchange d e", "d>e e>d"},
		"a copy is not":         {"create 1 c.md; write 1 old; close 1; unlink a.md", ""},
	} {
		m := newMount("a.md", "b.md", "d/a.md", "e/a.md").run(test.script)
		if atOnce := strings.Join(m.moves, " "); atOnce != test.want || strings.Join(m.run("wait 9000").moves, " ") != atOnce {
			t.Errorf("%s: got %q at once and %q in the end, want %q", name, atOnce, m.moves, test.want)
		}
	}
}

func TestAMoveComesBeforeTheSaveThatItFinishes(t *testing.T) {
	m := newMount()
	saves := m.After(Op{Kind: Rename, Path: "a.md", To: "b.md", By: m.by}, m.now)
	if len(saves) != 2 || saves[0].Kind != Moved || saves[0].By != m.by || saves[1].Kind != Saved || saves[1].Path != "b.md" {
		t.Errorf("got %+v", saves)
	}
}

func TestALookalikeIsJudgedByItsTextOnlyWhereTheTimesCannotTell(t *testing.T) {
	for name, test := range map[string]struct {
		file                        Lookalike
		withSameText, withOtherText bool
	}{
		"born before the note last changed": {Lookalike{Born: 4, Changed: 5}, true, true},
		"born after":                        {Lookalike{Born: 6, Changed: 5}, false, false},
		"born after a tick it outlived":     {Lookalike{Born: 6, Changed: 5, Outlived: true}, false, false},
		"born in the same tick":             {Lookalike{Born: 5, Changed: 5}, true, false},
		"which the note outlived":           {Lookalike{Born: 5, Changed: 5, Outlived: true}, true, true},
		"the disk does not say":             {Lookalike{Changed: 5, Outlived: true}, true, false},
	} {
		same, other := test.file.IsSame(func() bool { return true }), test.file.IsSame(func() bool { return false })
		if same != test.withSameText || other != test.withOtherText {
			t.Errorf("%s: got %v with the same text and %v with other text", name, same, other)
		}
	}
}

// textByInitial gives the same text to notes whose names start alike.
func textByInitial(path string) note.Hash { return note.Sum([]byte(path[:1])) }

func TestEqualTextIsAMoveOnlyWhereOneNoteWentAndOneCame(t *testing.T) {
	for name, test := range map[string]struct{ came, script, undecided, pairs string }{
		"one and one":         {"a2.md", "unlink a1.md", "a2.md", "a1.md>a2.md"},
		"two moves":           {"a2.md b2.md", "unlink a1.md; unlink b1.md", "a2.md b2.md", "a1.md>a2.md b1.md>b2.md"},
		"nothing came":        {"", "unlink a1.md", "", ""},
		"other text came":     {"b2.md", "unlink a1.md", "", ""},
		"two came":            {"a2.md a3.md", "unlink a1.md", "", ""},
		"two went":            {"a3.md", "unlink a1.md; unlink a2.md", "a3.md", ""},
		"one after another":   {"a3.md", "unlink a1.md; wait 200; unlink a2.md", "a3.md", ""},
		"all was calm since":  {"a2.md", "wait 20; unlink a1.md", "", ""},
		"a save was going on": {"a2.md", "create 1 c.md; wait 5000; unlink a1.md", "a2.md", "a1.md>a2.md"},
	} {
		m := newMount()
		for path := range strings.FieldsSeq(test.came) {
			m.Arrived(textByInitial(path), Arrival{Path: path})
		}
		undecided := slices.Compact(slices.Sorted(slices.Values(m.run(test.script).Unpaired(textByInitial))))
		var pairs []string
		for end := m.now.Add(2 * Grace); m.now.Before(end); m.now = m.now.Add(Tick) {
			for from, to := range m.Pair(m.Due(m.now), textByInitial) {
				pairs = append(pairs, from+">"+to.Path)
			}
		}
		if slices.Sort(pairs); strings.Join(undecided, " ") != test.undecided || strings.Join(pairs, " ") != test.pairs {
			t.Errorf("%s: got %q undecided and then %q, want %q and %q", name, undecided, pairs, test.undecided, test.pairs)
		}
	}
}

func TestANewNoteThatIsDeletedHasNotMovedToItself(t *testing.T) {
	var s Settler
	s.Arrived(textByInitial("a.md"), Arrival{Path: "a.md"})
	if pairs := s.Pair([]Save{{Kind: Deleted, Path: "a.md"}}, textByInitial); len(pairs) > 0 {
		t.Errorf("got %v", pairs)
	}
}
