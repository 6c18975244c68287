package mcp_test

import (
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestRestoringADeletedNoteTwiceRestoresItOnce(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "first\n")
	m.Save("a.md", "caf\xe9\r\n")
	m.Remove("a.md")
	restore := args{"action": "restore", "path": "a.md"}
	a.does(restore, "Restored a.md")
	a.does(restore, "Nothing more")
	m.Want("a.md", "caf\xe9\r\n")
	m.Save("a.md", "later\n")
	a.cannot(restore, "is not deleted")
	m.Want("a.md", "later\n")

	a.does(args{"action": "move", "path": "a.md", "to": "b.md"})
	a.cannot(restore, "moved to b.md")
	a.cannot(args{"action": "restore", "path": "never.md"}, "no note never.md")
}

func TestRestoringARevisionUndoesNoLaterWork(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	first := revision(a.does(args{"action": "append", "path": "a.md", "content": "one"}))
	second := revision(a.does(args{"action": "append", "path": "a.md", "content": "two"}))
	a.cannot(args{"action": "restore", "path": "a.md", "revision": first}, `"to"`, `"revision"`)
	a.cannot(args{"action": "restore", "path": "a.md", "to": first}, `"to"`, `"revision"`)
	restore := args{"action": "restore", "path": "a.md", "to": first, "revision": second}
	a.does(restore, "Restored a.md")
	a.does(restore, "Nothing more")
	a.does(args{"action": "history", "path": "a.md"}, "3 revisions", "(restore")
	m.Save("a.md", "one\nthree\n")
	a.cannot(restore, "has changed since", "+three")
	m.Want("a.md", "one\nthree\n")

	m.Remove("a.md")
	a.does(args{"action": "restore", "path": "a.md", "to": second})
	m.Want("a.md", "one\ntwo\n")
}

func TestRestoreFetchesNothingWithoutAMount(t *testing.T) {
	m, other := builtintest.Pair(t)
	other.Save("a.md", "only in the store\n")
	builtintest.Sync(other)
	other.Remove("a.md")
	builtintest.Sync(other, m)
	connect(t, m).cannot(args{"action": "restore", "path": "a.md"}, "only in the store", "ohmem restore")
	m.Want("a.md", builtintest.Missing)
}

func TestTheRevisionOfADeletedNoteIsACheckAndNoTarget(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	read := revision(a.does(args{"action": "append", "path": "a.md", "content": "one"}))
	builtintest.Sync(m, other)
	other.Save("a.md", "one\nimportant\n")
	builtintest.Sync(other, m)
	last := revision(a.does(args{"action": "read", "path": "a.md"}))
	a.does(args{"action": "delete", "path": "a.md"})
	a.cannot(args{"action": "restore", "path": "a.md", "revision": read}, "nothing was done", "repeat with revision "+last)
	a.cannot(args{"action": "restore", "path": "a.md", "revision": read, "to": read}, "nothing was done")
	m.Want("a.md", builtintest.Missing)
	a.does(args{"action": "restore", "path": "a.md", "revision": last}, "Restored a.md")
	m.Want("a.md", "one\nimportant\n")

	m.Remove("a.md")
	log, err := m.Vault.Log("a.md", 1)
	if err != nil {
		t.Fatal(err)
	}
	a.does(args{"action": "restore", "path": "a.md", "revision": log[0].ID, "to": read}, "Restored a.md")
	m.Want("a.md", "one\n")
}
