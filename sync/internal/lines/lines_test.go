package lines

import (
	"slices"
	"strings"
	"testing"
)

// spelled reads lines that are written with bars between them.
func spelled(text string) Text { return Of([]byte(strings.ReplaceAll(text, "|", "\n"))) }

func spell(t Text) string { return strings.Join(t, "|") }

// utf16 encodes text of the first 256 characters, little end first and without a mark.
func utf16(text string) string {
	var units []byte
	for _, r := range text {
		units = append(units, byte(r), 0)
	}
	return string(units)
}

func TestANoteHasTheSameLinesInEveryForm(t *testing.T) {
	for name, body := range map[string]string{
		"LF":                    "a\ncafé\n",
		"CRLF":                  "a\r\ncafé\r\n",
		"CR":                    "a\rcafé\r",
		"no last ending":        "a\ncafé",
		"spacing":               "\n  a \n \n\n\tcafé\u00a0\n",
		"byte order mark":       "\xef\xbb\xbfa\ncafé\n",
		"Latin-1":               "a\ncaf\xe9\n",
		"UTF-16":                "\xff\xfe" + utf16("a\r\ncafé\r\n"),
		"UTF-16 without a mark": utf16("a\r\ncafé\r\n"),
		"UTF-16, big end first": "\xfe\xff\x00a\x00\n\x00c\x00a\x00f\x00\xe9",
		"UTF-32":                "\xff\xfe\x00\x00" + strings.ReplaceAll(utf16("a\ncafé\n"), "\x00", "\x00\x00\x00"),
	} {
		if got := spell(Of([]byte(body))); got != "a|café" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLinesInAnUnknownEncodingStayDistinct(t *testing.T) {
	if got := Of([]byte("\x81\x40\n\x8d\x40\n")); got[0] == got[1] {
		t.Errorf("got %q", got)
	}
}

func TestSplitCountsEqualLines(t *testing.T) {
	for _, c := range []struct{ text, other, shared, rest string }{
		{"a|b|c", "c|a", "a|c", "b"},
		{"a|b|a|a", "a|a", "a|a", "b|a"},
		{"a", "a|a", "a", ""},
		{"a", "", "", "a"},
		{"", "a", "", ""},
	} {
		if shared, rest := spelled(c.text).Split(spelled(c.other)); spell(shared) != c.shared || spell(rest) != c.rest {
			t.Errorf("%s by %s: got %q and %q", c.text, c.other, shared, rest)
		}
	}
}

func TestAChangeOfOrderOrSpacingIsEmpty(t *testing.T) {
	for text, want := range map[string]bool{"a|b": true, "b||  a": true, "a": false, "a|b|b": false, "a|c": false} {
		if got := (Change{spelled("a|b"), spelled(text)}).Empty(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestWhatASaveMadeOfAChange(t *testing.T) {
	change := Change{Old: spelled("kept|removed"), New: spelled("kept|added")}
	for _, c := range []struct{ saved, lost, back, own, removed string }{
		{saved: "kept|added"},
		{saved: "added|kept"},
		{saved: "kept|added|mine", own: "mine"},
		{saved: "kept", lost: "added"},
		{saved: "kept|removed|added", back: "removed"},
		{saved: "added", removed: "kept"},
		{saved: "kept|added today"},
		{"removed|mine", "added", "removed", "mine", "kept"},
	} {
		f := change.In(spelled(c.saved), Close)
		got := []string{spell(f.Lost), spell(f.Back), spell(f.Own), spell(f.Removed)}
		if !slices.Equal(got, []string{c.lost, c.back, c.own, c.removed}) || f.Lacks() != (c.lost+c.back != "") {
			t.Errorf("%s: got %+v", c.saved, f)
		}
	}
}

func TestALineCountsAsEditedOnlyOnEvidence(t *testing.T) {
	const never, loose, near, always = "", "L", "CL", "ECL"
	for _, c := range []struct{ name, old, added, saved, want string }{
		{"ticked", "", "- [ ] rotate the keys", "- [x] rotate the keys", always},
		{"case and punctuation", "", "use pnpm", "**Use pnpm.**", always},
		{"extended", "", "the cache is slow", "the cache is slow on Mondays, when the whole team builds at once", always},
		{"a script without spaces", "", "缓存很慢", "周一缓存很慢", always},
		{"one word of seven", "", "deploys need a ticket from the desk", "deploys need a ticket from the manager", near},
		{"one word of five", "", "deploys need a signed ticket", "deploys need a signed form", loose},
		{"a counter", "runs: 1", "runs: 2", "runs: 3", near},
		{"two entries of a log", "", "10:01 the nightly build passed again", "10:02 the nightly build passed again", loose},
		{"a short line inside a long one", "", "done", "nothing will be done before the release", never},
		{"words that the old text gave both", "agent one fixed the build", "agent one fixed the linter", "agent one fixed the docs", never},
		{"no words", "", "***", "---", never},
		{"unrelated", "", "rotate the keys", "renew the certificate", never},
	} {
		change, got := Change{Old: spelled(c.old), New: spelled(c.added)}, ""
		for i, likeness := range []Likeness{Extended, Close, Loose} {
			if len(change.In(spelled(c.saved), likeness).Lost) == 0 {
				got += always[i : i+1]
			}
		}
		if got != c.want {
			t.Errorf("%s: edited by %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOneLineIsTheEditOfOnlyOne(t *testing.T) {
	lost, own := Change{}.Unedited(spelled("use pnpm|use pnpm"), spelled("use pnpm here|mine"), Loose)
	if spell(lost) != "use pnpm" || spell(own) != "mine" {
		t.Errorf("got %q and %q", lost, own)
	}
}

func TestLinesThatAreTooLongToCompareCountAsLost(t *testing.T) {
	line := strings.Repeat("word ", 100_000)
	if lost, _ := (Change{}).Unedited(Text{line}, Text{line + "more"}, Loose); len(lost) != 1 {
		t.Error("the lines were compared")
	}
}

func TestASaveSetsFieldsOnlyIfTheChangeSetTheSameOnes(t *testing.T) {
	for _, c := range []struct {
		old, changed, saved string
		want                bool
	}{
		{"state: new", "state: queued", "state: done", true},
		{"n=one|x", "n=two|x", "n=three|x|more", true},
		{"state: new", "state: queued", "state: new|mine", false},
		{"state: new", "state: new|state: queued", "state: new|state: done", false},
		{"state: new", "state: queued|theirs", "state: done", false},
		{"state: new", "state: queued", "owner: me", false},
		{"new", "queued", "done", false},
	} {
		if got := (Change{Old: spelled(c.old), New: spelled(c.changed)}).In(spelled(c.saved), Close).SetsFields(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
