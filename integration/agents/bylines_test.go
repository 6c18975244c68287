//go:build linux

package agents

import (
	"encoding/json"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
	"ohmem/sync"
)

// bylines returns those of a note's revisions, newest first.
func bylines(t *testing.T, m *rig.Machine, note string) (all []sync.Byline) {
	t.Helper()
	rig.Check(t, json.Unmarshal([]byte(m.Must("log", "--json", note)), &all))
	return all
}

func wantByline(t *testing.T, m *rig.Machine, note string, want sync.Byline) {
	t.Helper()
	if got := bylines(t, m, note)[0]; got != want {
		t.Errorf("on %s, %s was last changed by %+v, want %+v", m.Name, note, got, want)
	}
}

func TestEachWayToChangeAFileIsPutDownToItsSessionAndBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.here.Sh(`git config user.name "Ada L"; git checkout -qb trunk; git worktree add -qb topic inner`)
	one, two := w.startFake(t), w.startFake(t)
	one.hook(t, promptIn("one"))
	two.hook(t, promptIn("two"))
	one.do(t, fakeShell(`cd "$M"; echo new >new.md; sed -i 1d plan-01.md; rm plan-02.md; mv plan-03.md moved.md; mkdir d; echo x >d/x.md; mv d e`))
	two.do(t, fakeShell(`cd inner; echo - theirs >>"$M/plan-04.md"`))
	one.do(t, fakeShell(`echo - ours >>"$M/plan-04.md"; git checkout -qb later`))
	w.here.Sh(`echo - mine >>"$M/plan-05.md"`)
	rig.Sync(w.here, w.there)

	first := sync.Byline{Author: "Ada L", Agent: "codex", Session: "one", Branch: "trunk"}
	for _, m := range []*rig.Machine{w.here, w.there} {
		for _, note := range []string{"new.md", "plan-01.md", "plan-02.md", "moved.md", "e/x.md", "plan-04.md"} {
			wantByline(t, m, note, first)
		}
		wantByline(t, m, "plan-05.md", sync.Byline{Author: "Ada L", Branch: "later"})
		if got := bylines(t, m, "plan-04.md")[1]; got.Session != "two" || got.Branch != "topic" {
			t.Errorf("on %s, the append from the worktree is by %+v", m.Name, got)
		}
	}
	w.there.Must("revert", "--session", "one")
	rig.Sync(w.there, w.here)
	if got, want := w.here.Sh(`cd "$M"; cat plan-0[1-4].md; find . -type f ! -name 'plan-*'`), strings.Repeat(startText, 4)+"- theirs\n./welcome.md\n"; got != want {
		t.Errorf("after the revert the notes are %q, want %q", got, want)
	}
}

func TestAnAgentWithoutAHookHasOneSessionThroughFilesAndTheTool(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.startToolUser(t)
	w.tools.do(t, w.agent.memory(arguments{"action": "append", "path": "tool.md", "content": "one"}))
	want := bylines(t, w.here, "tool.md")[0]
	if want.Agent != "test-agent" || want.Session == "" {
		t.Fatalf("the byline is %+v", want)
	}
	w.tools.do(t, fakeShell(`echo two >"$M/file.md"`))
	wantByline(t, w.here, "file.md", want)
	w.here.Unmount()
	w.tools.do(t, w.agent.memory(arguments{"action": "delete", "path": "file.md"}))
	w.tools.do(t, w.agent.memory(arguments{"action": "restore", "path": "file.md"}))
	wantByline(t, w.here, "file.md", want)
}
