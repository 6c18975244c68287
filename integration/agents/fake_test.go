//go:build linux

package agents

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// A fake is a shell that stands in for an agent, to do what the real ones cannot be made to. Like them
// it gives each child a Unix session of its own, so only the hook can tell the vault that they are related.
type fake struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

var inFake = throughShell(fakeShell)

func fakeShell(script string) call { return call{"sh", arguments{"script": script}} }

func (w *world) startFake(t *testing.T) *fake {
	t.Helper()
	rig.Need(t, "setsid")
	f := &fake{cmd: w.here.Command("sh")}
	f.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	f.input, _ = f.cmd.StdinPipe()
	output, _ := f.cmd.StdoutPipe()
	f.output = bufio.NewReader(output)
	rig.Check(t, f.cmd.Start())
	t.Cleanup(f.end)
	w.tools = f
	return f
}

func (f *fake) end() {
	f.input.Close()
	_ = f.cmd.Wait() // it may have been ended already
}

func (f *fake) do(t *testing.T, c call) string {
	t.Helper()
	return f.run(t, "setsid -w sh -ec "+quote(c.args["script"])+" </dev/null")
}

// hook runs the hook as agents do: through a shell, with the event in a pipe.
func (f *fake) hook(t *testing.T, event string) {
	t.Helper()
	if answer := f.run(t, "printf %s "+quote(event)+" | setsid -w sh -c 'ohmem hook codex; exit'"); !strings.Contains(answer, indexLine) {
		t.Errorf("the hook's answer is %q", answer)
	}
}

// run returns the output of a command, which must succeed.
func (f *fake) run(t *testing.T, command string) string {
	t.Helper()
	defer time.AfterFunc(rig.Patience, func() { _ = f.cmd.Process.Kill() }).Stop()
	fmt.Fprintf(f.input, "%s 2>&1; printf 'exit %%d\\0' $?\n", command)
	printed, err := f.output.ReadString(0)
	output, succeeded := strings.CutSuffix(printed, "exit 0\x00")
	if !succeeded {
		t.Fatalf("%.200s: %s (%v)", command, printed, err)
	}
	return output
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func promptIn(session string) string {
	return inJSON(arguments{"hook_event_name": "UserPromptSubmit", "session_id": session})
}
