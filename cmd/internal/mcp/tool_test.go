package mcp_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestTheLifeOfANote(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("other.md", "---\ndescription: Something else\n---\nflaky\n")
	first := revision(a.does(args{"action": "write", "path": "ci/tests.md", "content": "# Tests\nThey are flaky"}))
	a.does(args{"action": "append", "path": "ci/tests.md", "content": "on Mondays"})
	a.does(args{"action": "replace", "path": "ci/tests.md", "old": "Mondays", "new": "Fridays"})
	m.Want("ci/tests.md", "# Tests\nThey are flaky\non Fridays\n")

	a.does(args{"action": "list"}, "2 notes\n- ci/tests.md: Tests: They are flaky on Fridays\n- other.md: Something else\n")
	a.does(args{"action": "list", "path": "ci/"}, "1 note\n- ci/tests.md")
	a.does(args{"action": "search", "query": "FLAKY fridays"}, "- ci/tests.md:", "- other.md:4: flaky\n")
	a.does(args{"action": "search", "query": "t fridays"}, "- ci/tests.md:3: on Fridays\n")
	a.does(args{"action": "search", "query": "flaky", "path": "c"}, "No note matches")
	for _, path := range []string{"./ci/tests.md", ".oharness/memory/ci/tests.md", filepath.Join(m.Dir, "ci/tests.md")} {
		a.does(args{"action": "read", "path": path}, "path: ci/tests.md\nrevision: ", "\n\n# Tests\nThey are flaky\non Fridays\n")
	}

	a.cannot(args{"action": "move", "path": "ci/tests.md", "to": "other.md"}, "exists")
	a.does(args{"action": "move", "path": "ci/tests.md", "to": "tests.md"}, "Moved ci/tests.md to tests.md")
	m.Want("ci/tests.md", builtintest.Missing)
	m.Want("tests.md", "# Tests\nThey are flaky\non Fridays\n")
	a.does(args{"action": "delete", "path": "tests.md"}, "Deleted tests.md")
	m.Want("tests.md", builtintest.Missing)
	a.does(args{"action": "history", "path": "tests.md"}, "deleted", "moved from ci/tests.md", first, "by test-agent on laptop")
	if got := a.does(args{"action": "read", "path": "tests.md", "revision": first}); !strings.HasSuffix(got, "\n\n# Tests\nThey are flaky") {
		t.Errorf("the first revision reads as %q", got)
	}
}

func TestAnOutdatedChangeDoesNothingAndSaysWhatChanged(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "one\n")
	old := revision(a.does(args{"action": "read", "path": "a.md"}))
	m.Save("a.md", "one\ntwo\n")
	var refusal string
	for _, change := range []args{
		{"action": "append", "content": "three"},
		{"action": "replace", "old": "one", "new": "1"},
		{"action": "move", "to": "b.md"},
		{"action": "delete"},
		{"action": "write", "content": "one\nthree\n"},
	} {
		change["path"], change["revision"] = "a.md", old
		refusal = a.cannot(change, "has changed since revision "+old, "\n one\n+two\n", "repeat with revision")
		m.Want("a.md", "one\ntwo\n")
	}
	newest := revision(a.does(args{"action": "write", "path": "a.md", "content": "one\ntwo\nthree\n", "revision": revision(refusal)}))
	m.Want("a.md", "one\ntwo\nthree\n")
	m.Remove("a.md")
	a.cannot(args{"action": "write", "path": "a.md", "content": "x", "revision": newest}, "deleted or moved")
	m.Want("a.md", builtintest.Missing)
}

func TestAWriteWithoutARevisionDestroysNoText(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "precious\n")
	m.Save("empty.md", "")
	a.cannot(args{"action": "write", "path": "a.md", "content": "careless\n"}, "already has text", "read it")
	a.does(args{"action": "write", "path": "a.md", "content": "precious\n"})
	m.Want("a.md", "precious\n")
	a.does(args{"action": "write", "path": "empty.md", "content": "filled\n"})
	m.Want("empty.md", "filled\n")
}

func TestConcurrentAppendsAndReplacementsLoseNothing(t *testing.T) {
	m, _ := builtintest.Pair(t)
	const agents, lines = 6, 8
	var all sync.WaitGroup
	for i := range agents {
		a := connect(t, m)
		all.Go(func() {
			for j := range lines {
				a.does(args{"action": "append", "path": "log.md", "content": fmt.Sprintf("todo %d.%d", i, j)})
				a.does(args{"action": "replace", "path": "log.md", "old": fmt.Sprintf("todo %d.%d", i, j), "new": fmt.Sprintf("done %d.%d", i, j)})
			}
		})
	}
	all.Wait()
	log := m.File("log.md")
	for n := range agents * lines {
		builtintest.Contains(t, log, fmt.Sprintf("done %d.%d\n", n/lines, n%lines))
	}
	if n := strings.Count(log, "\n"); n != agents*lines || len(m.Vault.Conflicts()) > 0 {
		t.Errorf("%d lines, and conflicts %v", n, m.Vault.Conflicts())
	}
}

func TestChangesKeepANotesEncoding(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("wide.md", "\xff\xfea\x00\r\x00\n\x00")
	a.does(args{"action": "append", "path": "wide.md", "content": "b"})
	a.does(args{"action": "replace", "path": "wide.md", "old": "a\nb", "new": "é\nb"})
	a.does(args{"action": "search", "query": "É"}, "wide.md:1: é")
	m.Want("wide.md", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00")

	m.Save("latin.md", "caf\xe9\n")
	read := a.does(args{"action": "read", "path": "latin.md"}, "café\n")
	a.cannot(args{"action": "append", "path": "latin.md", "content": "→"}, "Windows-1252", "use write")
	m.Want("latin.md", "caf\xe9\n")
	a.does(args{"action": "write", "path": "latin.md", "content": "café →\n", "revision": revision(read)}, "now UTF-8")
	m.Want("latin.md", "café →\n")

	m.Save("damaged.md", "déjà \xff\n")
	a.cannot(args{"action": "replace", "path": "damaged.md", "old": "déjà", "new": "x"}, "not text")
	a.does(args{"action": "append", "path": "damaged.md", "content": "vu"})
	m.Want("damaged.md", "déjà \xff\nvu\n")
}

func TestResolvingConflicts(t *testing.T) {
	m, other := builtintest.Pair(t)
	a := connect(t, m)
	for _, name := range []string{"mine", "theirs", "combined"} {
		builtintest.Disagree(m, other, name+".md", "port 1\n", "port 2\n", "port 3\n")
	}
	builtintest.Disagree(m, other, "merge.md", "- a\n", "- a\n- b\n", "- a\n- c\n")

	read := a.does(args{"action": "read", "path": "combined.md"}, "conflict: combined.conflict.md", "desktop", "\n\nport 2\n")
	a.does(args{"action": "read", "path": "combined.conflict.md"}, "\n\nport 3\n")
	a.cannot(args{"action": "write", "path": "combined.conflict.md", "content": "port 3\n"})
	a.cannot(args{"action": "resolve", "path": "combined.md", "choice": "merge"}, "content that combines them")
	a.cannot(args{"action": "resolve", "path": "combined.md", "content": "x"}, "needs the revision")
	a.does(args{"action": "resolve", "path": "combined.md", "content": "ports 2 and 3\n", "revision": revision(read)})
	for _, choice := range []string{"mine", "theirs", "merge"} {
		a.does(args{"action": "resolve", "path": choice + ".md", "choice": choice}, "Resolved "+choice+".md")
	}
	a.cannot(args{"action": "resolve", "path": "mine.md", "content": "x", "revision": "abcd"}, "not in conflict")

	builtintest.Sync(m, other)
	other.Want("mine.md", "port 2\n")
	other.Want("theirs.md", "port 3\n")
	other.Want("combined.md", "ports 2 and 3\n")
	other.Want("merge.md", "- a\n- b\n- c\n")
	if left := other.Vault.Conflicts(); len(left) > 0 {
		t.Errorf("still in conflict: %v", left)
	}
}

func TestAMergeSaysWhichVersionsItLeaves(t *testing.T) {
	m, other := builtintest.Pair(t)
	builtintest.DisagreeInPart(m, other, "list.md")
	connect(t, m).does(args{"action": "resolve", "path": "list.md", "choice": "merge"}, "Merged only some versions of list.md", "not merged: list.")
}

func TestLongListsComeInParts(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	for i := range 102 {
		m.Save(fmt.Sprintf("%03d.md", i), "")
	}
	a.does(args{"action": "list"}, "102 notes\n- 000.md\n", "- 099.md\n2 more: repeat with offset 100\n")
	a.does(args{"action": "list", "offset": 100}, "102 notes\n- 100.md\n- 101.md\n")
	a.does(args{"action": "list", "offset": 1 << 40}, "102 notes\n")
}

func TestBadCallsAreRefusedAndChangeNothing(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	m.Save("a.md", "aaa\n")
	m.Save("dir.md/b.md", "b\n")
	for _, c := range []struct {
		call args
		want string
	}{
		{nil, `no action ""`},
		{args{"action": "erase"}, "use list, search"},
		{args{"action": "write", "path": "a.md", "text": "x"}, `unknown field "text"`},
		{args{"action": "write", "path": "a.md"}, `needs "content"`},
		{args{"action": "write", "path": "a.md", "content": 7}, "are strings"},
		{args{"action": "write", "path": "a.md", "content": "x", "revision": "nonsense"}, "nonsense"},
		{args{"action": "write", "path": "../out.md", "content": "x"}, "out.md"},
		{args{"action": "write", "path": "a.txt", "content": "x"}, ".md"},
		{args{"action": "write", "path": "big.md", "content": strings.Repeat("x", 1<<20+1)}, "MiB"},
		{args{"action": "append", "path": "dir.md", "content": "x"}, "dir.md"},
		{args{"action": "append", "path": "a.md", "content": ""}, "nothing to append"},
		{args{"action": "replace", "path": "a.md", "old": "aaa"}, `needs "new"`},
		{args{"action": "replace", "path": "a.md", "old": "aa", "new": ""}, "more than once"},
		{args{"action": "replace", "path": "a.md", "old": "b", "new": ""}, "does not contain"},
		{args{"action": "replace", "path": "none.md", "old": "b", "new": ""}, "none.md"},
		{args{"action": "move", "path": "a.md", "to": ".git/a.md"}, ".git/a.md"},
		{args{"action": "read", "path": "none.md"}, "none.md"},
		{args{"action": "search", "query": " "}, `needs "query"`},
		{args{"action": "resolve", "path": "a.md", "choice": "both"}, "merge, mine or theirs"},
	} {
		a.cannot(c.call, c.want)
	}
	m.Want("a.md", "aaa\n")
	m.Want("../out.md", builtintest.Missing)
	a.does(args{"action": "history"}, "2 revisions")
}
