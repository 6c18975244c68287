package mcp_test

import (
	"path/filepath"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/settings"
)

func secondPathTo(t *testing.T, m *builtintest.Machine) string {
	second, _ := settings.SecondPathOf(filepath.Join(t.TempDir(), "memory-paths/vault/mount/memory"))
	if err := second.Add(m.Dir); err != nil {
		t.Fatal(err)
	}
	return second.Memory()
}

func TestTheToolTakesPathsUnderTheSecondPath(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a, second := connect(t, m), secondPathTo(t, m)
	m.Save("ci/a.md", "flaky\n")
	a.does(args{"action": "read", "path": second + "/ci/a.md"}, "path: ci/a.md", "flaky")
	a.does(args{"action": "list", "path": second}, "1 note\n- ci/a.md")
	a.does(args{"action": "search", "query": "flaky", "path": second + "/ci/"}, "- ci/a.md:1: flaky")
	a.does(args{"action": "move", "path": "ci/a.md", "to": second + "/b.md"})
	m.Want("b.md", "flaky\n")
}

func TestAFolderOutsideTheNotesIsNotCalledEmpty(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	for _, folder := range []string{"/", "..", "ci/../../src", ".oharness", other.Dir, secondPathTo(t, other)} {
		a.cannot(args{"action": "list", "path": folder}, "outside the memory directory")
		a.cannot(args{"action": "search", "query": "flaky", "path": folder}, "outside the memory directory")
	}
	a.does(args{"action": "list", "path": "unused"}, "0 notes")
}
