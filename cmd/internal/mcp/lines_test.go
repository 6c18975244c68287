package mcp_test

import (
	"regexp"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

// givenRevision is whatever an answer gives as the revision, also that of a partial read.
func givenRevision(answer string) string {
	return regexp.MustCompile(`(?m)^revision: (\S+)$`).FindStringSubmatch(answer)[1]
}

func TestReadingARangeOfLines(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "one\r\ntwo\r\n\r\nfour\r\n")
	for _, c := range []struct {
		line, end int
		want      string
	}{
		{2, 3, "lines: 2-3 of 4\n\ntwo\n\n"},
		{4, 0, "lines: 4-4 of 4\n\nfour\n"},
		{0, 1, "lines: 1-1 of 4\n\none\n"},
		{1, 1 << 40, "lines: 1-4 of 4\n\none\ntwo\n\nfour\n"},
	} {
		if got := a.does(args{"action": "read", "path": "a.md", "line": c.line, "end_line": c.end}); !strings.HasSuffix(got, c.want) {
			t.Errorf("lines %d to %d: got %q, want %q", c.line, c.end, got, c.want)
		}
	}
	a.cannot(args{"action": "read", "path": "a.md", "line": 5}, "only 4 lines")
	a.cannot(args{"action": "read", "path": "a.md", "line": 3, "end_line": 2}, "before line 3")
	a.cannot(args{"action": "read", "path": "a.md", "line": -1}, "whole numbers")
	a.cannot(args{"action": "delete", "path": "a.md", "line": 2}, "range of lines")
}

func TestAPartialReadIsNoGroundForAWrite(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	builtintest.Disagree(m, other, "a.md", "one\n", "one\ntwo\n", "uno\n")
	part := givenRevision(a.does(args{"action": "read", "path": "a.md", "end_line": 1}))
	a.cannot(args{"action": "write", "path": "a.md", "content": "1\n", "revision": part}, "some lines", "read the whole note")
	a.cannot(args{"action": "write", "path": "a.md", "content": "1\n", "revision": strings.TrimPrefix(part, "part_")}, "no revision")
	a.cannot(args{"action": "resolve", "path": "a.md", "content": "1\n", "revision": part}, "some lines")

	next := givenRevision(a.does(args{"action": "insert", "path": "a.md", "line": 1, "content": "zero", "revision": part}))
	a.cannot(args{"action": "write", "path": "a.md", "content": "1\n", "revision": next}, "some lines")
	a.cannot(args{"action": "insert", "path": "a.md", "line": 1, "content": "zero", "revision": part}, "has changed", "read them again")
	m.Want("a.md", "zero\none\ntwo\n")

	all := givenRevision(a.does(args{"action": "read", "path": "a.md", "line": 1, "end_line": 9, "revision": next}))
	a.does(args{"action": "write", "path": "a.md", "content": "1\n", "revision": all})
	m.Want("a.md", "1\n")
}

func TestInsertKeepsTheNotesForm(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	for _, c := range []struct {
		before string
		line   int
		after  string
	}{
		{"", 1, "é\n"},
		{"a\nb", 2, "a\né\nb"},
		{"a\nb", 3, "a\nb\né\n"},
		{"\ufeffa\r\n", 1, "\ufeffé\r\na\r\n"},
		{"a\rb\r", 2, "a\ré\rb\r"},
		{"a\r\nb\nc\r\n", 3, "a\r\nb\né\nc\r\n"},
		{"caf\xe9\n", 1, "\xe9\ncaf\xe9\n"},
		{"\xff\xfea\x00\r\x00\n\x00", 1, "\xff\xfe\xe9\x00\r\x00\n\x00a\x00\r\x00\n\x00"},
	} {
		m.Save("a.md", c.before)
		read := revision(a.does(args{"action": "read", "path": "a.md"}))
		a.does(args{"action": "insert", "path": "a.md", "line": c.line, "content": "é", "revision": read}, "Inserted 1 line at line")
		m.Want("a.md", c.after)
	}
}

func TestInsertedLinesEndAsTheNotesDo(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	for before, after := range map[string]string{"a\nb\n": "a\nx\ny\nb\n", "a\r\nb\r\n": "a\r\nx\r\ny\r\nb\r\n"} {
		m.Save("a.md", before)
		read := revision(a.does(args{"action": "read", "path": "a.md"}))
		a.does(args{"action": "insert", "path": "a.md", "line": 2, "content": "x\r\ny\r\n", "revision": read})
		m.Want("a.md", after)
	}
}

func TestReplaceFindsLinesInANoteWithMixedEndings(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	for old, after := range map[string]string{
		"a\nb": "z\r\nX\nc\r\nd\r\n", "a\r\nb": "z\r\nX\nc\r\nd\r\n", "c\nd": "z\r\na\r\nb\nX\r\n", "\nc\nd\n": "z\r\na\r\nbX",
	} {
		m.Save("a.md", "z\r\na\r\nb\nc\r\nd\r\n")
		a.does(args{"action": "replace", "path": "a.md", "old": old, "new": "X"})
		m.Want("a.md", after)
	}
	m.Save("a.md", "a\r\nb\na\r\nb\n")
	a.cannot(args{"action": "replace", "path": "a.md", "old": "a\nb", "new": "X"}, "more than once")
}

func TestInsertNeedsLineNumbersThatStillHold(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "one\ntwo\nthree\n")
	read := revision(a.does(args{"action": "read", "path": "a.md"}))
	a.cannot(args{"action": "insert", "path": "a.md", "line": 2, "content": "x"}, `needs "revision"`)
	a.cannot(args{"action": "insert", "path": "a.md", "line": 5, "content": "x", "revision": read}, "only 3 lines", "use line 4 to insert at the end")
	m.Save("a.md", "three\n")
	a.cannot(args{"action": "insert", "path": "a.md", "line": 3, "content": "x", "revision": read}, "has changed", "-one", "count the lines again")
	m.Want("a.md", "three\n")
}

func TestAChangeThatOverfillsTheTopNoteWarns(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	if got := a.does(args{"action": "write", "path": "MEMORY.md", "content": strings.Repeat("- a\n", 200)}); strings.Contains(got, "Claude") {
		t.Errorf("a note that fits gives %q", got)
	}
	a.does(args{"action": "append", "path": "MEMORY.md", "content": "- b"}, "Claude Code loads", "line 201")
}
