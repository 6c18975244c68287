package history_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// In these cases a revision is NAME:TEXT, or NAME: for a tombstone, and descends from those whose
// names begin its own. A file is the revision that it is at, with * if the user has edited it. A
// head with + is a draft. spelled adds the revision and its ancestors to a store.
func (s store) spelled(word string) (rev history.Revision) {
	name, body, _ := strings.Cut(strings.TrimRight(word, "*+"), ":")
	for i := range len(name) {
		rev = history.Revision{Revision: note.Revision{ID: id(name[:i+1]), Parents: ids(name[:i])}, Order: uint64(i + 1), Seq: 1}
		s.PutRevision(rev)
	}
	if strings.HasSuffix(word, "+") {
		rev.Seq = 0
	}
	if body != "" {
		rev.Revision = rev.WithBody([]byte(body))
	}
	return rev
}

func spelledNote(heads, file, siblings string) history.Note {
	s := store{revisions: map[note.ID]history.Revision{}}
	state := history.State{File: history.Step{From: history.Baseline{Path: "note"}, To: s.spelled(file)}.Baseline()}
	for word := range strings.FieldsSeq(heads) {
		if head := s.spelled(word); head.Draft() {
			state.Tips = append(state.Tips, history.Tip{Revision: head})
		} else {
			state.Published = append(state.Published, head)
		}
	}
	for i, word := range strings.Fields(siblings) {
		b := history.Step{From: history.Baseline{Path: fmt.Sprint("sibling", i+1)}, To: s.spelled(word), Sibling: true}.Baseline()
		b.Edited = strings.HasSuffix(word, "*")
		state.Siblings = append(state.Siblings, b)
	}
	return history.New(state, s)
}

// describeStep gives FILE=NAME for a write, FILE~NAME if only the baseline changes, and no NAME for
// a sibling that goes.
func describeStep(s history.Step) string {
	return cmp.Or(s.From.Path, "new") + cmp.Or(when(s.Writes(), "="), "~") + spell(s.To.ID)
}

func TestPlanShowsEveryVersionOnceAndMovesLittle(t *testing.T) {
	for _, test := range []struct{ name, heads, file, siblings, want string }{
		{"nothing known", "", "", "", ""},
		{"up to date", "a:x", "a:x", "", ""},
		{"a new note", "a:x", "", "", "note=a"},
		{"an edit", "ab:y", "a:x", "", "note=ab"},
		{"a deletion", "ab:", "a:x", "", "note=ab"},
		{"a deletion of what was never here", "ab:", "", "", "note~ab"},
		{"a return", "ab:x", "a:", "", "note=ab"},
		{"a successor with the same text", "ab:x", "a:x", "", "note~ab"},
		{"equal edits", "ab:y ac:y", "ac:y", "", ""},
		{"equal deletions, one made here", "ab: ac:+", "a:x", "", "note=ac"},
		{"a tie goes to what was made here", "ab:y ac:z+", "a:x", "", "note=ac new=ab"},
		{"equal deletions", "ab: ac:", "a:x", "", "note=ab"},

		{"mine stays though later in the log", "ab:y ac:z", "ac:z", "", "new=ab"},
		{"my deletion stays", "ab:y ac:", "ac:", "", "new=ab"},
		{"their deletion is a notice", "ab: ac:z", "ac:z", "", "new=ab"},
		{"a bystander takes the first", "ab:y ac:z", "a:x", "", "note=ab new=ac"},
		{"but text before a deletion", "ab: ac:z", "a:x", "", "note=ac new=ab"},
		{"and so does a newcomer", "ab: ac:z ad:w", "", "", "note=ac new=ab new=ad"},
		{"a descendant before a stranger", "ab:y acd:w", "ac:z", "ab:y", "note=acd"},
		{"even a deleted one", "ab:y acd:", "ac:z", "ab:y", "note=acd"},
		{"any head of a version may be the descendant", "ab:y ad:w ace:w", "ac:z", "", "note=ad new=ab"},
		{"equal heads share a sibling", "ab:y ac:z ad:z", "ab:y", "ad:z", ""},
		{"a notice stays", "ab: ac:z", "ac:z", "ab:", ""},

		{"a third version joins", "ab:y ac:z ad:w", "ab:y", "ad:w", "new=ac"},
		{"siblings follow their own sides", "ab:y ade:u acf:v", "ab:y", "ac:z ad:w", "sibling2=ade sibling1=acf"},
		{"a spare sibling is used again", "ab:y e:w", "ab:y", "ac:z", "sibling1=e"},
		{"but not one that another version has", "ab:y e:w ac:z", "ab:y", "ac:z", "new=e"},
		{"a sibling becomes a notice", "ab:y acd:", "ab:y", "ac:z", "sibling1=acd"},
		{"resolved my way elsewhere", "abc:y", "ab:y", "ac:z", "note~abc sibling1="},
		{"resolved their way", "acb:z", "ab:y", "ac:z", "note=acb sibling1="},
		{"both sides come to agree", "ab:y acd:y", "ab:y", "ac:z", "sibling1="},

		{"an edited sibling is not written again", "ab:y ac:z", "ab:y", "ac:z*", ""},
		{"nor updated", "ab:y acd:w", "ab:y", "ac:z*", "new=acd sibling1~"},
		{"nor removed", "abc:y", "abc:y", "ac:z*", "sibling1~"},
	} {
		t.Run(test.name, func(t *testing.T) {
			n := spelledNote(test.heads, test.file, test.siblings)
			before := slices.Clone(n.Siblings())
			if got := join(n.Plan(), " ", describeStep); got != test.want || !slices.Equal(n.Siblings(), before) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if n.Shown() != (test.want == "") {
				t.Error("without ancestry it disagrees about whether there is work")
			}
		})
	}
}

func TestNoticeSaysWhereTheNoteWentOnOneLine(t *testing.T) {
	moved := history.Revision{Revision: note.Revision{Move: "d/b.md", Machine: "lap\ntop"}}
	first, _, _ := strings.Cut(string(history.Notice(moved)), "\n")
	if want := `This note was moved to "d/b.md" on "lap\ntop" while it was being changed elsewhere.`; first != want {
		t.Errorf("got %s", first)
	}
}
