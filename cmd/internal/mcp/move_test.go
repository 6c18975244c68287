package mcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestMovingAFolder(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	for path, text := range map[string]string{
		"ci/a.md": "[b](deep/b.md)\n", "ci/deep/b.md": "![map](map.png)\n", "ci/deep/map.png": "png", "ci2/c.md": "[[a]]\n",
		"build/d.md": "d\n", "top.md": "[a](ci/a.md)\n",
	} {
		m.Save(path, text)
	}
	builtintest.Sync(m, other)
	move := args{"action": "move", "path": "ci/", "to": "build"}
	a.does(move, "Moved 2 notes from ci/ to build/", "stay where they were: ci/deep/map.png\n", "in 2 notes: build/deep/b.md, top.md\n")
	a.cannot(move, "neither a note nor a folder with notes")
	m.Want("ci/deep/map.png", "png")
	m.Want("top.md", "[a](ci/a.md)\n")
	builtintest.Sync(m, other)
	other.Want("build/deep/b.md", "![map](map.png)\n")
	other.Want("ci/a.md", builtintest.Missing)
	a.does(args{"action": "history", "path": "build/a.md"}, "moved from ci/a.md")
	a.does(args{"action": "move", "path": "[[a]]", "to": "z.md"}, "Moved build/a.md to z.md", "in 2 notes: ci2/c.md, z.md\n")
	a.does(args{"action": "move", "path": "ci2", "to": "."}, "Moved 1 note")
	m.Want("c.md", "[[a]]\n")
}

func TestAFolderThatCannotAllMoveStaysWhole(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	for _, path := range []string{"ci/a.md", "ci/sub/z.md", "taken/sub/z.md", "file/sub", "torn/a.md", "huge/a.md"} {
		m.Save(path, path)
	}
	builtintest.Disagree(m, other, "torn/z.md", "1\n", "2\n", "3\n")
	m.Save("huge/z.md", strings.Repeat("x", 1<<20+1))
	if err := os.MkdirAll(filepath.Join(m.Dir, "empty/sub/z.md"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, to, want string }{
		{"ci", "taken", "already exists at taken/sub/z.md"},
		{"ci", "file", "one of the folders in its path is a file"},
		{"ci", "empty", "already has that name"},
		{"ci", "ci", "into itself"},
		{"ci", "ci/inner", "into itself"},
		{"ci", "../out", "outside the memory directory"},
		{"ci", "/out", "outside the memory directory"},
		{"ci", "one.md", "the name of a note"},
		{"ci", "new/" + strings.Repeat("x", 256), "255 bytes"},
		{"torn", "new", "there is an unresolved conflict in torn/z.md"},
		{"huge", "new", "huge/z.md is held"},
	} {
		a.cannot(args{"action": "move", "path": c.from, "to": c.to}, "nothing was moved", c.want)
		m.Want(c.from+"/a.md", c.from+"/a.md")
	}
	a.cannot(args{"action": "move", "path": ".", "to": "all"}, "itself")
}
