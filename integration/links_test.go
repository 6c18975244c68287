//go:build linux

package integration

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// linkedPair returns a project and a second one on its machine, which it links as "handbook".
func linkedPair(t *testing.T, flags ...string) (m, handbook *rig.Machine) {
	m = rig.NewProject(t).Machine("a")
	handbook = new(*m)
	handbook.Dir = filepath.Join(m.Root, "handbook")
	m.Sh(`mkdir "$1"`, handbook.Dir)
	m.Write("deploy.md", "# Deploying\nUse make ship.\n")
	handbook.Write("oncall.md", "# On call\nNo deploying at night.\n")
	m.Must(append([]string{"link", "handbook", handbook.Dir}, flags...)...)
	return m, handbook
}

// want checks whether the tool refuses a call, and that its answer matches a pattern.
func (u toolUser) want(arguments string, refused bool, pattern string) {
	u.t.Helper()
	result, err := u.session.CallTool(u.t.Context(), &mcp.CallToolParams{Name: "memory", Arguments: json.RawMessage(arguments)})
	rig.Check(u.t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != refused || !regexp.MustCompile("(?s)"+pattern).MatchString(text) {
		u.t.Errorf("%s: refused is %t, and the answer is:\n%s", arguments, result.IsError, text)
	}
}

func TestTheToolChangesOnlyTheVaultThatItNames(t *testing.T) {
	t.Parallel()
	m, handbook := linkedPair(t, "--read-only")
	before := handbook.Files()
	u := startToolUser(t, m)
	u.want(`{"action":"search","query":"deploying"}`, false, "^- deploy.md.*`vault: handbook`:\n- oncall.md:2: No deploying")
	u.want(`{"action":"search","query":"deploying","vault":"project"}`, false, "^- deploy.md[^\n]*\n$")
	u.want(`{"action":"read","path":"oncall.md","vault":"Handbook"}`, false, "^vault: handbook\n.*No deploying")
	for _, action := range []string{"write", "append", "insert", "replace", "move", "delete", "restore", "resolve"} {
		u.want(`{"action":"`+action+`","path":"oncall.md","vault":"handbook","content":"x"}`, true, "linked read-only")
	}
	u.want(`{"action":"read","Action":"delete","path":"oncall.md","vault":"handbook"}`, false, "No deploying")
	u.want(`{"action":"append","path":"oncall.md","content":"x","Vault":"handbook"}`, true, "nothing was done")
	u.want(`{"action":"append","path":"oncall.md","content":"x","vault":"manual"}`, true, "the vaults here are: project, handbook")
	u.want(`{"action":"append","path":"`+handbook.Path("oncall.md")+`","content":"x"}`, true, "")
	handbook.Want(before)

	m.Must("link", "handbook", handbook.Dir)
	u.want(`{"action":"append","path":"oncall.md","content":"Carry the pager.","vault":"handbook"}`, false, "^vault: handbook\n")
	handbook.Want(rig.Notes{"oncall.md": before["oncall.md"] + "Carry the pager.\n"})
	m.Want(rig.Notes{"deploy.md": "# Deploying\nUse make ship.\n"})
	if last := handbook.Must("log", "--json", "-n", "1"); !strings.Contains(last, `"agent": "test-agent"`) {
		t.Errorf("the linked vault does not know the agent: %s", last)
	}
}

func TestALinkedVaultThatHangsCostsOneLine(t *testing.T) {
	t.Parallel()
	m, handbook := linkedPair(t)
	handbook.Mount()
	daemon := handbook.Daemon()
	rig.Check(t, syscall.Kill(daemon, syscall.SIGSTOP))
	index := m.Run("index")
	rig.Check(t, syscall.Kill(daemon, syscall.SIGCONT))
	handbook.Unmount()
	if index.Code != 0 || !strings.Contains(index.Stdout, "- deploy.md") || strings.Count(index.Stdout, "- the linked vault handbook cannot be used") != 1 {
		t.Errorf("the index is %v", index)
	}
}

func TestThePageListsALinkedVaultAndSwitchesToIt(t *testing.T) {
	t.Parallel()
	m, handbook := linkedPair(t)
	address, _ := m.ServePage(t)
	p, there := page(address), "_vaults/"+filepath.Base(handbook.StateDir())+"/"
	p.want(t, "GET", "memory?view=notes&q=night", false, "No note matches", "Linked vault: handbook", there+"memory?path=oncall.md", "linked as handbook")
	p.want(t, "GET", there+"memory?view=note&path=oncall.md", false, "No deploying at night", `action="/`)
	p.want(t, "GET", "_vaults/none/memory", false, "nothing at this address")
	m.Sh(`mv "$1" "$1.moved"`, handbook.Dir)
	p.want(t, "GET", "memory?view=notes", false, "deploy.md", "The linked vault handbook cannot be used")
}
