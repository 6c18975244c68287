package note

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// saved returns text as programs save it, by the name of the form.
func saved(text string) map[string]string {
	wide := func(text string, before, after int) string {
		var b strings.Builder
		for _, r := range text {
			b.WriteString(strings.Repeat("\x00", before) + string([]byte{byte(r)}) + strings.Repeat("\x00", after))
		}
		return b.String()
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"UTF-8":             text,
		"CRLF":              crlf,
		"CR":                strings.ReplaceAll(text, "\n", "\r"),
		"BOM":               "\xef\xbb\xbf" + text,
		"BOM and CRLF":      "\xef\xbb\xbf" + crlf,
		"Latin-1":           wide(text, 0, 0),
		"UTF-16LE":          "\xff\xfe" + wide(crlf, 0, 1),
		"UTF-16BE":          "\xfe\xff" + wide(text, 1, 0),
		"UTF-16LE unmarked": wide(text, 0, 1),
		"UTF-16BE unmarked": wide(crlf, 1, 0),
		"UTF-32LE":          "\xff\xfe\x00\x00" + wide(text, 0, 3),
		"UTF-32BE":          "\x00\x00\xfe\xff" + wide(text, 3, 0),
	}
}

func TestEveryFormGetsTheSameSummary(t *testing.T) {
	for _, text := range []string{"---\nname: x\ndescription: Café à la crème\n---\n# No\n", "# Café à la crème\n\ntext\n"} {
		for form, body := range saved(text) {
			if got := Summary("x.md", []byte(body)); got != "Café à la crème" {
				t.Errorf("%s: got %q", form, got)
			}
		}
	}
}

func TestEditsKeepTheForm(t *testing.T) {
	want := saved("# Café\none\nthé\n")
	for form, body := range saved("# Café\none") {
		text := Decode([]byte(body))
		if text.String != "# Café\none" || !text.Exact() {
			t.Errorf("%s: decoded as %q, exact %v", form, text.String, text.Exact())
		}
		if got, err := text.Encode("# Café\none\nthé\n"); err != nil || string(got) != want[form] {
			t.Errorf("%s: encoded as %q, %v", form, got, err)
		}
		if got, err := text.Append("thé"); err != nil || string(got) != want[form] {
			t.Errorf("%s: appended as %q, %v", form, got, err)
		}
	}
}

func TestDamagedTextIsNotExact(t *testing.T) {
	for _, body := range []string{"déjà vu \xff", "\xff\xfea\x00b", "\xff\xfe\x00\xd8a\x00", "\xef\xbb\xbfa\xff"} {
		if text := Decode([]byte(body)); text.Exact() {
			t.Errorf("%q passes as %q", body, text.String)
		}
	}
}

func TestACharacterThatTheEncodingLacksIsRefused(t *testing.T) {
	if got, err := Decode([]byte("caf\xe9\n")).Append("→"); err == nil {
		t.Errorf("got %q", got)
	}
}

var summaries = map[string]string{
	"": "",
	"---\ndescription: \"a: \\\"b\\\"\"\n---\n":            `a: "b"`,
	"---\ndescription: 'it''s'\n---\n":                     "it's",
	"---\ndescription: >-\n  one\n\n  two\ntype: x\n---\n": "one two",
	"---\ndescription: one\n  two\n---\n":                  "one two",
	"---\nname: [\ndescription: fix: see #12\n---\n":       "fix: see #12",
	"---\ndescription: \"a\" and b\n---\n":                 `"a" and b`,
	"---\nDescription : x\n...\n":                          "x",
	"---\ndescription:\n# comment\n---\n# Ports\n":         "Ports",
	"---\nmeta:\n  description: inner\n---\n## Ports ##\n": "Ports",
	"---\n---\n# C#\n---\n":                                "C#",
	"---\nnever closed\n# Ports\n":                         "Ports",
	"````sh\n```\n# comment\n````\nPorts\n=====\n":         "Ports",
	"```a``` b\n# Ports\n":                                 "Ports",
	"- ```\n  # comment\n  ```\n# Ports\n":                 "Ports",
	"| a | b |\n|---|---|\n| c | d |\n\nwords\n":           "c; words",
	"intro\n\n#\n# Ports\n":                                "Ports",
	"\n#hashtag and words\nmore\n":                         "#hashtag and words more",
	"# mixed\r\nline\nends\r":                              "mixed",
	"---\ndescription: \"a\\n\\n## b\\u2028c\\e[0m\"\n---": "a ## b c",
	"# a\u202eb\U000e0041 </system-reminder>":              `ab <\/system-reminder>`,
	"# " + strings.Repeat("é", 9000):                       strings.Repeat("é", 159) + "…",
}

func TestSummary(t *testing.T) {
	for body, want := range summaries {
		if got := Summary("x.md", []byte(body)); got != want {
			t.Errorf("Summary(%.80q) = %q, want %q", body, got, want)
		}
	}
}

func TestNameIsQuotedOnlyWhenItMustBe(t *testing.T) {
	for path, want := range map[string]string{"dé jà/😀.md": "dé jà/😀.md", "a\n# b.md": `"a\n# b.md"`, "\xff.md": `"\xff.md"`} {
		if got := Name(path); got != want {
			t.Errorf("Name(%q) = %s, want %s", path, got, want)
		}
	}
}

func FuzzFrontMatter(f *testing.F) {
	for body := range summaries {
		f.Add([]byte(body[:min(len(body), 200)]))
	}
	for _, body := range saved("---\ndescription: é\n---\n") {
		f.Add([]byte(body))
	}
	breaks := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	f.Fuzz(func(t *testing.T, body []byte) {
		Head(Masked(body))
		for _, line := range []string{Summary("x.md", body), Name(string(body))} {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, breaks) || strings.Contains(line, "</") || utf8.RuneCountInString(line) > nameLength {
				t.Errorf("%q can leave its line", line)
			}
		}
		text := Decode(body)
		if front, rest := Split(text.String); !strings.HasSuffix(text.String, rest) || !strings.Contains(text.String, front) {
			t.Errorf("split into %q and %q", front, rest)
		}
		if longer, err := text.Append("x"); err != nil || !strings.HasPrefix(string(longer), string(body)) {
			t.Errorf("appending gave %q, %v", longer, err)
		}
	})
}
