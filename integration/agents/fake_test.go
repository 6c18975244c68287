//go:build linux

package agents

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A fake is a shell that stands in for an agent, to do what the real ones cannot be made to. Like them
// it gives each child a Unix session of its own, so only the hook can tell the vault that they are related.
type fake struct{ *rig.Shell }

var inFake = throughShell(fakeShell)

func fakeShell(script string) call { return call{"sh", arguments{"script": script}} }

func (w *world) startFake(t *testing.T) *fake {
	t.Helper()
	rig.Need(t, "setsid")
	f := &fake{w.here.Shell(t)}
	w.tools = f
	return f
}

func (f *fake) do(t *testing.T, c call) string {
	t.Helper()
	return f.Run(t, "setsid -w sh -ec "+rig.Quote(c.args["script"].(string))+" </dev/null")
}

// send runs the hook as agents do: through a shell, with the event in a pipe.
func (f *fake) send(t *testing.T, event string) (answer string) {
	t.Helper()
	return f.Run(t, "printf %s "+rig.Quote(event)+" | setsid -w sh -c 'ohmem hook codex; exit'")
}

// hook sends a session's first event, which must be answered with the index.
func (f *fake) hook(t *testing.T, event string) {
	t.Helper()
	if answer := f.send(t, event); !strings.Contains(answer, indexLine) {
		t.Errorf("the hook's answer is %q", answer)
	}
}

func promptIn(session string) string {
	return inJSON(arguments{"hook_event_name": "UserPromptSubmit", "session_id": session})
}
