package replica

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ohmem/sync/internal/note"
)

// In these cases a revision is NAME:TEXT, or NAME: for a tombstone, and descends from those whose
// names begin its own. A file is the revision that it is at, with * if the user has edited it. A
// head with + is a draft.
func spelled(word string) (rev Revision) {
	name, text, _ := strings.Cut(strings.TrimRight(word, "*+"), ":")
	if !strings.HasSuffix(word, "+") {
		rev.Seq = 1
	}
	if copy(rev.ID[:], name); text != "" {
		rev.Revision = rev.WithBody([]byte(text))
	}
	return rev
}

func spelling(id note.ID) string { return strings.TrimRight(string(id[:]), "\x00") }

func descendsByName(head Revision, from note.ID) bool {
	return strings.HasPrefix(spelling(head.ID), spelling(from))
}

func spelledRecord(heads, file, siblings string) *record {
	rec := &record{file: step{from: baseline{path: "note"}, to: spelled(file)}.baseline()}
	for word := range strings.FieldsSeq(heads) {
		rec.published = append(rec.published, spelled(word))
	}
	for i, word := range strings.Fields(siblings) {
		b := step{baseline{path: fmt.Sprint("sibling", i+1)}, spelled(word), true}.baseline()
		b.edited = strings.HasSuffix(word, "*")
		rec.siblings = append(rec.siblings, b)
	}
	return rec
}

// describeStep gives FILE=NAME for a write, FILE~NAME if only the baseline changes, and no NAME for
// a sibling that goes.
func describeStep(s step) string {
	file, verb := s.from.path, "~"
	if file == "" {
		file = "new"
	}
	if s.writes() {
		verb = "="
	}
	return file + verb + spelling(s.to.ID)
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
			rec := spelledRecord(test.heads, test.file, test.siblings)
			before := slices.Clone(rec.siblings)
			var got []string
			for _, s := range plan(rec.versions(), rec.file, rec.siblings, descendsByName) {
				got = append(got, describeStep(s))
			}
			if !slices.Equal(got, strings.Fields(test.want)) || !slices.Equal(rec.siblings, before) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if rec.aligned(rec.versions()) != (test.want == "") {
				t.Error("without ancestry it disagrees about whether there is work")
			}
		})
	}
}

func TestNoticeSaysWhereTheNoteWentOnOneLine(t *testing.T) {
	moved := Revision{Revision: note.Revision{Move: "d/b.md", Machine: "lap\ntop"}}
	first, _, _ := strings.Cut(string(notice(moved)), "\n")
	if want := `This note was moved to "d/b.md" on "lap\ntop" while it was being changed elsewhere.`; first != want {
		t.Errorf("got %s", first)
	}
}
