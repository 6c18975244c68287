package note

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPathIsANoteASiblingOrNeither(t *testing.T) {
	for _, test := range []struct {
		note, sibling bool
		paths         []string
	}{
		{true, false, []string{"a.md", "A.MD", "a b/é/🙂.Md", "conflict.md", "a.conflict.md/b.md", "caf\xe9.md", "a..md", `a\b.md`}},
		{false, true, []string{"a.conflict.md", "d/a.2.conflict.md", "A.Conflict.MD"}},
		{false, false, []string{
			"", ".md", "a", "a.md~", "a.md/", ".a.md", ".#a.md", "#a.md#", "d/.e/a.md", "/a.md", "../a.md", "d/../a.md",
			"./a.md", "d//a.md", "a\x00.md", ".a.conflict.md", strings.Repeat("d/", 2046) + "a.md",
		}},
	} {
		for _, p := range test.paths {
			if IsNote(p) != test.note || IsSibling(p) != test.sibling {
				t.Errorf("%.40q: note %v, sibling %v", p, IsNote(p), IsSibling(p))
			}
		}
	}
}

func TestNoteIDIsTheHashOfTheComposedName(t *testing.T) {
	composed := NameOf("caf\u00e9.md").ID()
	if NameOf("cafe\u0301.md").ID() != composed || NameOf("Caf\u00e9.md").ID() == composed {
		t.Error("the Unicode form must not matter, and case must")
	}
	if got := NameOf("plan.md").ID().String(); got != "0bbe5bc4573bcf1caa8ba13b58efe7c4" {
		t.Errorf("got %s", got)
	}
	if got := NameOf("caf\xe9.md"); got != "caf\xe9.md" {
		t.Errorf("a name that is not UTF-8 became %q", got)
	}
}

func TestSiblingIsNumberedAndFitsADisk(t *testing.T) {
	if first, third := Sibling("d/a.MD", 1), Sibling("a.b.md", 3); first != "d/a.conflict.md" || third != "a.b.3.conflict.md" {
		t.Errorf("got %q and %q", first, third)
	}
	for _, stem := range []string{strings.Repeat("a", 252), strings.Repeat("🙂", 63)} {
		for _, n := range []int{1, 2, 1000} {
			got := Sibling("d/"+stem+".md", n)
			if size := len(path.Base(got)); size > maxName || size < maxName-3 || !IsSibling(got) || !utf8.ValidString(got) {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestWithinMatchesWholeFolderNames(t *testing.T) {
	for folder, want := range map[string]bool{"": true, "ab": true, "ab/c.md": true, "a": false, "ab/c": false} {
		if Within("ab/c.md", folder) != want {
			t.Errorf("%q: want %v", folder, want)
		}
	}
}

func TestStagedFileIsHiddenAndRecognised(t *testing.T) {
	staged := Staged(NewID())
	if !IsStaged(staged) || IsVisible(staged) || IsStaged(staged+"0") || IsStaged("d/"+staged) || IsStaged(".ohmem-notes") {
		t.Errorf("wrong about %q or its neighbours", staged)
	}
}

func TestEmptyNoteTombstoneAndPurgeDiffer(t *testing.T) {
	empty, tombstone, purge := Revision{Kind: Save}.WithBody(nil), Revision{Kind: Save}, Revision{Kind: Purge}
	if empty.Deleted() || !empty.HasBody() || !empty.Matches(nil) || empty.Matches([]byte("a")) {
		t.Error("an empty note has a body")
	}
	if !tombstone.Deleted() || tombstone.HasBody() || tombstone.Matches(nil) {
		t.Error("a tombstone has none")
	}
	if purge.Deleted() || purge.HasBody() {
		t.Error("a purge is neither")
	}
}
