package mcp_test

import (
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestTheToolWarnsOfDroppedLinesAndPutsThemBack(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	builtintest.Drop(m, other, "a.md", "kept\nswordfish\n", "kept\nmine\n")
	if got := a.does(args{"action": "read", "path": "a.md"}, "dropped: ", "1 line", "merge"); strings.Contains(got, "swordfish") {
		t.Errorf("the warning quotes the line: %s", got)
	}
	a.cannot(args{"action": "resolve", "path": "a.md", "choice": "theirs"}, "only dropped lines", "choice merge")
	a.does(args{"action": "resolve", "path": "a.md", "choice": "merge"}, "Put 1 dropped line back in a.md")
	a.cannot(args{"action": "resolve", "path": "a.md", "choice": "merge"}, "no conflict")
	m.Want("a.md", "kept\nswordfish\nmine\n")
}

func TestSettlingAConflictDoesNotGiveUpDroppedLines(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	for path, how := range map[string]args{"chosen.md": {"choice": "mine"}, "written.md": {"content": "kept\nlater\n"}} {
		builtintest.Drop(m, other, path, "kept\nlost\n", "kept\n")
		other.Save(path, "kept\nlater\n")
		builtintest.Sync(other, m)
		read := a.does(args{"action": "read", "path": path}, "conflict: ", "dropped: ", "once the conflict is settled")
		how["action"], how["path"], how["revision"] = "resolve", path, revision(read)
		settled := a.does(how, "Resolved", "dropped: ")
		a.cannot(how, "nothing was done")
		a.does(args{"action": "resolve", "path": path, "choice": "mine", "revision": revision(settled)}, "Accepted the loss of 1 line")
	}
	if rows := m.Vault.Status().Dropped; len(rows) > 0 {
		t.Errorf("still listed: %v", rows)
	}
}
