//go:build linux

package integration

import (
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
