//go:build linux

package integration

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// A toolUser is an MCP client with an `ohmem mcp` of its own.
type toolUser struct {
	t       *testing.T
	session *mcp.ClientSession
}

func startToolUser(t *testing.T, m *rig.Machine) toolUser {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test-agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: m.Command("ohmem", "mcp")}, nil)
	rig.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return toolUser{t, session}
}

func (u toolUser) append(note, line string) {
	arguments := map[string]string{"action": "append", "path": note, "content": line}
	result, err := u.session.CallTool(u.t.Context(), &mcp.CallToolParams{Name: "memory", Arguments: arguments})
	if err != nil {
		u.t.Error(err)
	} else if result.IsError {
		u.t.Error(result.Content[0].(*mcp.TextContent).Text)
	}
}

func TestToolSessionsOutliveAMountAndLoseNoLine(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	users := []toolUser{startToolUser(t, m), startToolUser(t, m), startToolUser(t, m)}
	for round, change := range []func(){func() {}, m.Mount, func() { m.Unmount() }} {
		change()
		var all sync.WaitGroup
		for i, u := range users {
			all.Go(func() { u.append("log.md", fmt.Sprintf("round %d, agent %d", round, i)) })
		}
		all.Wait()
		if log := m.Read("log.md"); strings.Count(log, fmt.Sprint("round ", round)) != len(users) || len(m.Files()) != 1 {
			t.Fatalf("after round %d the files are %q", round, m.Files())
		}
		if index := m.Must("index"); !strings.Contains(index, "## Notes (1)\n\n- log.md: round 0") {
			t.Fatalf("after round %d the index is:\n%s", round, index)
		}
	}
}
