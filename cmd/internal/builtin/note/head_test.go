package note

import (
	"slices"
	"strings"
	"testing"
)

func TestHead(t *testing.T) {
	for text, want := range map[string][2]string{
		"":                                  {},
		"words\n\n## The **first**\n# Next": {"The first", ""},
		"---\nname: n\ntitle: T\nsummary: S\ntags: [a, b]\naliases:\n- c d\n---\n# H": {"T", "S a b c d"},
		"---\nname: n\ntags: [#a, #b]\n---\n":                                         {"n", "#a #b"},
		"---\r\ntitle: 'a: b'\r\ndescription: null\r\n---\r\n":                        {"a: b", ""},
		"+++\ntitle = \"T\"\ndate = 2026-01-02\ntags = [\n\"a\",\n]\n+++\n# H":        {"T", "a"},
		"+++\ntitle = \"T\"\nbroken\n+++\n# H":                                        {"T", ""},
		"<!--\n# Hidden\n-->\n```\n# Code\n```\n<h1 align=\"center\">Shown</h1>":      {"Shown", ""},
	} {
		if title, description := Head(text); [2]string{title, description} != want {
			t.Errorf("Head(%q) = %q, %q, want %q", text, title, description, want)
		}
	}
}

func TestAliasesComeFromFrontMatterAlone(t *testing.T) {
	got := Aliases("---\nname: n\ntitle: One, two\nalias: a, b c\naliases:\n  - d\ntags: t\n---\n# Heading\n")
	if want := []string{"One, two", "n", "d", "a", "b c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyATopMemoryNoteThatIsCutOffGetsAWarning(t *testing.T) {
	wide := strings.Repeat("x", 999) + "\n"
	for _, c := range []struct{ path, text, want string }{
		{"MEMORY.md", strings.Repeat("- a\r\n", 200) + "\n\n", ""},
		{"MEMORY.md", strings.Repeat("- a\n", 201), "at line 201 of 201"},
		{"MEMORY.md", strings.Repeat(wide, 25), ""},
		{"MEMORY.md", strings.Repeat(wide, 30), "at line 26 of 30"},
		{"team/MEMORY.md", strings.Repeat(wide, 300), ""},
	} {
		if got := LoadWarning(c.path, []byte(c.text)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s of %d bytes: got %q, want %q", c.path, len(c.text), got, c.want)
		}
	}
}
