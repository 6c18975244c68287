//go:build linux

package integration

import (
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// promptOf runs the hook for a prompt, as a child of the shell that stands for an agent.
func promptOf(t *testing.T, agent *rig.Shell, session string) string {
	t.Helper()
	return agent.Run(t, `echo '{"hook_event_name": "UserPromptSubmit", "session_id": "`+session+`"}' | ohmem hook claude-code`)
}

func TestASessionIsToldOfOthersSavesAndNotOfItsOwn(t *testing.T) {
	t.Parallel()
	m, other := rig.Pair(t, rig.Folder(t))
	m.WriteAll(rig.Notes{"plan.md": "- build\n", "a.md": "a\n", "b.md": "b\n", "c.md": "c\n", "d.md": "d\n"})
	m.Mount()
	ours, theirs := m.Shell(t), m.Shell(t)
	promptOf(t, ours, "ours")
	promptOf(t, theirs, "theirs")

	ours.Run(t, `echo '- ours' >>$M/plan.md; echo new >$M/new.md; rm $M/a.md; mv $M/b.md $M/moved.md`)
	ours.Run(t, `mkfifo calls; ohmem mcp <calls >answers & exec 3>calls; cat >&3 <<END
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"memory","arguments":{"action":"append","path":"plan.md","content":"- by tool"}}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"memory","arguments":{"action":"delete","path":"c.md"}}}
{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"memory","arguments":{"action":"move","path":"d.md","to":"e.md"}}}
END
until [ $(grep -c '"content"' answers) = 3 ]; do sleep 0.05; done; exec 3>&-; wait`)
	m.Must("sync")
	if news := promptOf(t, ours, "ours"); news != "" {
		t.Errorf("it was told of its own saves:\n%s", news)
	}
	news := promptOf(t, theirs, "theirs")
	for _, want := range []string{"added: - ours", "added: - by tool", "new.md is new", "a.md was deleted", "b.md was moved", "c.md was deleted", "d.md was moved"} {
		if !strings.Contains(news, want) {
			t.Errorf("the other session was not told %q:\n%s", want, news)
		}
	}

	ours.Run(t, `echo '- before' >>$M/plan.md`)
	rig.Sync(m, other)
	other.Sh(`echo '- from afar' >>$M/plan.md`)
	rig.Sync(other, m)
	ours.Run(t, `echo '- after' >>$M/plan.md`)
	if news := promptOf(t, ours, "ours"); !strings.HasSuffix(news, "\n  added: - from afar\n") || strings.Count(news, "added:") != 1 {
		t.Errorf("between two of its own saves it was told:\n%s", news)
	}
}

func TestASessionIsToldOfOthersSavesBetweenItsOwn(t *testing.T) {
	t.Parallel()
	m, other := rig.Pair(t, rig.Folder(t))
	m.WriteAll(rig.Notes{"undone.md": "u\n", "twice.md": "t\n", "unread.md": "r\n", "back.md": "b\n"})
	m.Mount()
	rig.Sync(m, other)
	agent := m.Shell(t)
	promptOf(t, agent, "s")
	other.Sh(`cd $M; echo '- first' >>undone.md; echo '- second' >>twice.md; echo '- third' >>unread.md; echo '- fourth' >new.md`)
	rig.Sync(other, m)
	agent.Run(t, `(cd $M; echo made >made.md; echo '- ours' >>undone.md; mv twice.md on.md; mv on.md end.md; rm unread.md; mv new.md kept.md; mv back.md away.md)`)
	rig.Sync(m, other)
	other.Sh(`cd $M; rm made.md; echo u >undone.md; mv away.md back.md`)
	rig.Sync(other, m)
	news := regexp.MustCompile(`, by .*`).ReplaceAllString(promptOf(t, agent, "s"), "")
	_, changes, _ := strings.Cut(news, "## Changed by others\n\n")
	const want = `- away.md was moved to back.md
- made.md was deleted
- undone.md was changed
  removed: - ours
- unread.md was changed before you deleted it
  added: - third
- end.md was changed
  added: - second
- kept.md was changed
  added: - fourth
`
	if changes != want {
		t.Errorf("got:\n%s", news)
	}
}

func TestSessionsInOneProcessAreToldOfEachOthersSaves(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("laptop")
	m.Mount()
	m.Write("plan.md", "- build\n")
	server := m.Shell(t)
	promptOf(t, server, "first")
	promptOf(t, server, "second")
	server.Run(t, `echo '- test' >>$M/plan.md; ohmem log >/dev/null`)
	if news := promptOf(t, server, "first"); !strings.Contains(news, "added: - test") {
		t.Errorf("the other session was told:\n%s", news)
	}
	if news := promptOf(t, server, "second"); news != "" {
		t.Errorf("it was told of its own save:\n%s", news)
	}
}

func TestASessionIsToldOnceThatTheMountHasEnded(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("laptop")
	m.Mount()
	m.Write("plan.md", "- build\n")
	agent := m.Shell(t)
	promptOf(t, agent, "s")
	m.Must("status")
	m.Kill()
	if news := promptOf(t, agent, "s"); !strings.Contains(news, "run `ohmem mount`") || strings.Contains(news, "## Notes") {
		t.Errorf("got:\n%s", news)
	}
	if news := promptOf(t, agent, "s"); news != "" {
		t.Errorf("got:\n%s", news)
	}
}
