//go:build linux

package accidents

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

func TestLoginStartsARunningMountAndLogoutStopsIt(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := rig.NewProject(t).Machine("a")
	a.Mount()
	a.Write("plan.md", "a first thought\n")
	a.Must("status")
	a.Write("plan.md", "saved while signed out\n")
	a.Login(proxy.Store)
	awaitStored(t, bucket, "plan.md")
	if objects := bucket.Objects(t); objects.Mention("a first thought") || !objects.Mention("saved while signed out") {
		t.Errorf("want only the present text in the store, got %q", objects)
	}

	a.Must("logout")
	wantNoRequest := watchRequests(t, proxy)
	a.Write("plan.md", "saved after logout\n")
	awaitStopped(a, "disabled", 1)
	a.Unmount()
	wantNoRequest()
}

func TestSyncOffCancelsAPushAndOutlastsEverything(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"", "--all"} {
		t.Run("off"+scope, func(t *testing.T) {
			t.Parallel()
			bucket := rig.FakeS3(t)
			proxy := rig.NewProxy(t, bucket)
			a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
			a.Mount()
			uploading, release := proxy.Hold(rig.Request.IsUpload)
			a.Write("plan.md", "not to be sent\n")
			rig.Until(t, "the upload has begun", uploading)
			a.Must(strings.Fields("sync off " + scope)...)

			wantNoRequest := watchRequests(t, proxy)
			a.Write("new.md", "nor this\n")
			a.Exits(exitOff, "sync", "--resume")
			a.Exits(exitOff, "forget", "plan.md", "--yes")
			a.Must("doctor", "--deep")
			a.Must("gc")
			awaitStopped(a, "disabled", 2)
			rig.Until(t, "the upload has been given up", proxy.Idle)
			release()
			a.Kill()
			wantNoRequest()

			a.Login(proxy.Store) // which checks the store, as the user asked
			wantNoRequest = watchRequests(t, proxy)
			rig.Check(t, os.RemoveAll(a.StateDir()))
			a.Mount()
			a.Exits(exitOff, "sync")
			a.Unmount()
			a.Sh(`rm .oharness/identity.local`)
			a.Exits(exitOff, "sync")
			wantNoRequest()
			if bucket.Objects(t).Mention("not to be sent") {
				t.Error("the upload was not cancelled")
			}

			a.Mount()
			a.Must(strings.Fields("sync on " + scope)...)
			awaitStored(t, bucket, "new.md")
		})
	}
}

func TestNothingUsesTheNetworkOnceUnmounted(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
	a.Mount()
	polling, _ := proxy.Hold(func(rig.Request) bool { return true })
	rig.Until(t, "a poll is in flight", polling)
	a.Write("plan.md", "two\n")
	a.Unmount("--no-push")

	wantNoRequest := watchRequests(t, proxy)
	for _, command := range []string{"status", "index", "log", "conflicts", "config", "diff plan.md", "restore plan.md"} {
		a.Must(strings.Fields(command)...)
	}
	wantMentions(t, callTool(t, a, `{"action": "write", "path": "agent.md", "content": "by the agent\n"}`), "agent.md")
	a.Want(notes{"plan.md": "one\n", "agent.md": "by the agent\n"})
	if left := a.Processes(); len(left) > 0 {
		t.Errorf("processes %v are still running", left)
	}
	wantNoRequest()
}

// callTool runs one session of `ohmem mcp` with one call of the memory tool, and returns the answer.
func callTool(t *testing.T, m *rig.Machine, arguments string) string {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: m.Command("ohmem", "mcp")}, nil)
	rig.Check(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "memory", Arguments: json.RawMessage(arguments)})
	rig.Check(t, err)
	return result.Content[0].(*mcp.TextContent).Text
}
