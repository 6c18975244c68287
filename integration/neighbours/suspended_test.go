//go:build linux

package neighbours

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// wantSaid fails the test unless a text has every phrase. Any goroutine may call it.
func wantSaid(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func runPromptHook(cmd *exec.Cmd) rig.Result {
	cmd.Stdin = strings.NewReader(`{"hook_event_name": "UserPromptSubmit", "session_id": "one"}`)
	return rig.Finish(cmd)
}

// startMemoryTool runs an `ohmem mcp`, which must offer the tool, and returns a way to use that.
func startMemoryTool(t *testing.T, server *exec.Cmd) func(arguments map[string]string) (text string, refused bool) {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test-agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	rig.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	offered, err := session.ListTools(t.Context(), nil)
	if err != nil || len(offered.Tools) != 1 {
		t.Fatalf("the tools are %+v (%v)", offered, err)
	}
	return func(arguments map[string]string) (string, bool) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "memory", Arguments: arguments})
		rig.Check(t, err)
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
}

func suspendDaemon(t *testing.T, m *rig.Machine) (pid int) {
	t.Helper()
	pid = m.Daemon()
	rig.Check(t, syscall.Kill(pid, syscall.SIGSTOP))
	rig.Until(t, "the daemon is suspended", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return strings.Contains(string(status), "State:\tT")
	})
	return pid
}

func TestEveryClientOfASuspendedDaemonEndsAndNamesIt(t *testing.T) {
	t.Parallel()
	for version, released := range map[string]bool{"current": false, "released": true} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			store := rig.Folder(t)
			m := rig.NewProject(t).Machine("a")
			mounter := *m
			if released {
				mounter.Bin = rig.ReleasedBin(t)
			}
			mounter.Login(store)
			mounter.Mount()
			m.Write("plan.md", "plan\n")
			m.Must("sync") // suspended within a swap, it would keep the store's lock, and login would report that instead
			daemon := suspendDaemon(t, m)
			cause := []string{fmt.Sprint("process ", daemon), "suspended", fmt.Sprint("kill -CONT ", daemon)}

			var clients sync.WaitGroup
			for _, args := range [][]string{
				{"status"}, {"doctor"}, {"index"}, {"unmount"}, {"unmount", "--lazy"}, {"sync"}, {"mount"}, {"sync", "--watch"},
				{"sync", "on"}, {"log", "plan.md"}, {"show", "unseen.md"}, {"page"}, {"-C", m.Path("unseen"), "status"},
				{"log", m.Path("unseen/deep.md")}, store.LoginArgs(),
			} {
				clients.Go(func() { wantSaid(t, fmt.Sprint(args, m.Run(args...)), append([]string{"exit 1\n"}, cause...)...) })
			}
			clients.Go(func() {
				hook := runPromptHook(m.Command("ohmem", "hook", "claude-code"))
				wantSaid(t, fmt.Sprint("exit ", hook.Code, hook.Stdout), append([]string{"exit 0", "Do not touch"}, cause...)...)
			})
			defer clients.Wait()
			tool := startMemoryTool(t, m.Command("ohmem", "mcp"))
			refusal, _ := tool(map[string]string{"action": "append", "path": "plan.md", "content": "refused"})
			wantSaid(t, refusal, cause...)
			clients.Wait()

			// What was refused is not done later.
			rig.Check(t, syscall.Kill(daemon, syscall.SIGCONT))
			tool(map[string]string{"action": "append", "path": "plan.md", "content": "accepted"})
			m.Want(notes{"plan.md": "plan\naccepted\n"})
			if !m.Status().Mounted {
				t.Error("the mount has ended")
			}
		})
	}
}

func TestEndingASuspendedDaemonAsAdvisedLosesNothing(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "one\n"})
	a.Mount()
	a.Write("plan.md", "two\n")
	daemon := suspendDaemon(t, a)
	wantSaid(t, a.Exits(exitFailed, "unmount").Stderr, fmt.Sprint("kill -KILL ", daemon))
	a.Kill()
	rig.Sync(a, b)
	b.Want(notes{"plan.md": "two\n"})
}
