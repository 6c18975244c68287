package mcp_test

import (
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/sync"
)

func TestSearchLeavesOutANoteWhileItIsTooLarge(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	search := args{"action": "search", "query": "walrus"}
	m.Save("grow.md", "a walrus\n")
	a.does(search, "- grow.md:1: a walrus")
	m.Save("grow.md", strings.Repeat("x", sync.MaxNoteSize+1))
	a.does(search, "No note matches")
	m.Save("grow.md", "a walrus\n")
	a.does(search, "- grow.md:1: a walrus")
}
