package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func numberedLines(from, to int) (text string) {
	for i := from; i <= to; i++ {
		text += fmt.Sprintf("line %d.\n", i)
	}
	return text
}

func TestAWriteThatLeavesOutMuchGivesTheCallThatUndoesIt(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	const path = "Q&A é.md"
	m.Save(path, numberedLines(1, 300))
	changed := revision(a.does(args{"action": "replace", "path": path, "old": "line 2.", "new": "two"}))
	answer := a.does(args{"action": "write", "path": path, "content": "line 1.\ntwo\nnew\n", "revision": changed}, "left out 298 of the note's 300 lines")
	m.Want(path, "line 1.\ntwo\nnew\n")

	var undo args
	if err := json.Unmarshal([]byte(answer[strings.Index(answer, "{"):]), &undo); err != nil {
		t.Fatal(err)
	}
	a.does(undo, "Restored")
	m.Want(path, "line 1.\ntwo\n"+numberedLines(3, 300))
}

func TestOnlyALargeOmissionIsMentioned(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	for name, c := range map[string]struct {
		before, after string
		mentioned     bool
	}{
		"a quarter":      {numberedLines(1, 20), numberedLines(1, 15), true},
		"less":           {numberedLines(1, 20), numberedLines(1, 16), false},
		"two lines":      {numberedLines(1, 2), "other\n", false},
		"repeated lines": {"a\na\na\na\n", "a\n", true},
		"another order":  {numberedLines(1, 8), numberedLines(5, 8) + numberedLines(1, 4), false},
		"only spacing":   {"a\r\n\r\n\r\nb\r\n\r\nc\r\n", " a\n b\n c", false},
	} {
		m.Save("a.md", c.before)
		read := revision(a.does(args{"action": "read", "path": "a.md"}))
		if got := a.does(args{"action": "write", "path": "a.md", "content": c.after, "revision": read}); strings.Contains(got, "left out") != c.mentioned {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
