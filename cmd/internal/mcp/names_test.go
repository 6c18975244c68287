package mcp_test

import (
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestANoteByItsName(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("ops/Keys.md", "---\naliases: [Signing]\n---\n")
	m.Save("old/keys.md", "old\n")
	a.does(args{"action": "read", "path": "[[signing#Steps|how]]"}, "path: ops/Keys.md")
	a.does(args{"action": "append", "path": "[[ops/keys|how]]", "content": "new"}, "Appended to ops/Keys.md")
	a.cannot(args{"action": "delete", "path": "[[keys]]"}, "old/keys.md, ops/Keys.md", "nothing was done")
	a.cannot(args{"action": "read", "path": "[[none]]"}, "no note is called [[none]]")
	a.cannot(args{"action": "append", "path": "[[none]]", "content": "x"}, "no file is called [[none]]")
	a.cannot(args{"action": "move", "path": "old", "to": "[[keys]]"}, `"to" cannot`)
	a.does(args{"action": "delete", "path": "[[old/keys]]"}, "Deleted old/keys.md")
	a.does(args{"action": "restore", "path": "[[keys]]"}, "Restored old/keys.md")
	m.Want("old/keys.md", "old\n")
}

func TestALiteralNameWinsAndAChangeTakesNoHeading(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("C.md", "# C\n")
	m.Save("C#.md", "# C#\n")
	a.does(args{"action": "read", "path": "[[C#]]"}, "path: C#.md")
	a.does(args{"action": "delete", "path": "[[C#|the language]]"}, "Deleted C#.md")
	a.cannot(args{"action": "delete", "path": "[[C#]]"}, "cannot name a heading")
	a.cannot(args{"action": "append", "path": "[[C#Pointers]]", "content": "x"}, "cannot name a heading")
	a.does(args{"action": "restore", "path": "[[C#]]"}, "Restored C#.md")
	m.Want("C.md", "# C\n")
}

func TestANameDoesNotPassToAnotherNoteWhenItsOwnIsDeleted(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	others := map[string]string{"ops.md": "---\ntitle: Deploy\n---\n", "old/ci/keys.md": "old\n"}
	for path, text := range others {
		m.Save(path, text)
	}
	for _, name := range []string{"deploy", "ci/keys"} {
		link, path := "[["+name+"]]", name+".md"
		m.Save(path, "steps\n")
		a.does(args{"action": "delete", "path": link}, "Deleted "+path)
		a.cannot(args{"action": "delete", "path": link}, "no file is called "+link)
		a.does(args{"action": "restore", "path": link}, "Restored "+path)
		a.does(args{"action": "restore", "path": link}, "Nothing more to restore in "+path)
		m.Want(path, "steps\n")
	}
	m.Remove("deploy.md")
	a.does(args{"action": "history", "path": "[[deploy]]"}, "4 revisions", "deploy.md")
	for path, text := range others {
		m.Want(path, text)
	}
}

func TestRestoreFindsANoteWhereItWasDeletedAndNotWhereItOnceWas(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("k.md", "k\n")
	a.does(args{"action": "move", "path": "k.md", "to": "s/k.md"})
	a.does(args{"action": "delete", "path": "[[k]]"})
	a.does(args{"action": "restore", "path": "[[k]]"}, "Restored s/k.md")
	a.does(args{"action": "move", "path": "[[k]]", "to": "other.md"})
	a.cannot(args{"action": "restore", "path": "[[s/k]]"}, "moved to other.md")
}
