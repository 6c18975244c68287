package setup

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var everyAgent = []Target{ClaudeCode, Codex, Gemini, OpenCode}

// forUser is the machine as `setup --user` sees it.
func (m machine) forUser() machine {
	m.User, m.Project = true, nil
	return m
}

func TestTheUsersWiringNeedsNoProjectAndIsUndoneByteForByte(t *testing.T) {
	for _, target := range everyAgent {
		m := newMachine(t, map[string]string{
			".claude.json":          "{\n  \"numStartups\": 3\n}",
			".claude/settings.json": "{\r\n  \"permissions\": {\"allow\": [\"Read\"]}\r\n}\r\n",
			".codex/config.toml":    "\ufeff# mine\nmodel = 'x'\n",
			".gemini/settings.json": "// mine\n{\n  \"theme\": \"dark\"\n}\n",
		}).forUser()
		before := m.files()
		r := m.run(target, false)
		for name, text := range m.files() {
			if strings.HasPrefix(name, "p/") && text != before[name] || strings.Contains(text, "autoMemoryDirectory") {
				t.Errorf("%s: %s is now %s", target, name, text)
			}
		}
		if said := r.Advice[0]; !strings.Contains(said, "without asking") || !strings.Contains(said, "--user --undo") {
			t.Errorf("%s: it says %q", target, said)
		}
		same(t, m.run(target, false).Changes, nil)
		m.run(target, true)
		same(t, m.files(), before)
	}
}

func TestAServerThatTheUserWiredForEveryProjectStopsStartingVaults(t *testing.T) {
	m := newMachine(t, map[string]string{
		".claude.json":       `{"mcpServers": {"ohmem": {"command": "ohmem", "args": ["mcp"]}}}`,
		".codex/config.toml": "[mcp_servers.ohmem]\ncommand = 'ohmem'\nargs = [ 'mcp' ] # mine",
	}).forUser()
	m.run(ClaudeCode, false)
	m.run(Codex, false)
	same(t, m.files()[".claude.json"], `{"mcpServers": {"ohmem": {"command": "ohmem", "args": ["mcp", "--user"]}}}`)
	same(t, m.files()[".codex/config.toml"], "[mcp_servers.ohmem]\ncommand = 'ohmem'\nargs = [\"mcp\", \"--user\"] # mine\n"+codexApproval)
}

func TestTheAgentsVariablesNameTheUsersFolders(t *testing.T) {
	m := newMachine(t, nil).forUser()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, m.dir+"/elsewhere")
	}
	for _, target := range everyAgent {
		for _, change := range m.run(target, false).Changes {
			if !strings.HasPrefix(change.Path, m.dir+"/elsewhere/") {
				t.Errorf("%s wrote %s", target, change.Path)
			}
		}
	}
	info, err := os.Stat(m.dir + "/elsewhere/.claude.json")
	m.ok(err)
	same(t, info.Mode(), 0o600)
}

func TestOnlySetupsOwnCopyOfTheServerIsChangedInClaudesState(t *testing.T) {
	for state, problem := range map[string]string{
		"{\n  \"numStartups\": 3\n}": "",
		`{"projects": {"~/p": {"mcpServers": {"ohmem": {"command": "ohmem", "env": {"A": "b"}}}}}}`: "overrides a different one",
		"{": "cannot update the ohmem server for git worktrees",
	} {
		m := newMachine(t, map[string]string{"p/.git/HEAD": "ref"})
		m.write(".claude.json", strings.ReplaceAll(state, "~", m.dir))
		r := m.run(ClaudeCode, false)
		if changed := m.files()[".claude.json"] != state; changed != (problem == "") || !strings.Contains(fmt.Sprint(r.Problems), problem) {
			t.Errorf("%s: changed: %t, with the problems %v", state, changed, r.Problems)
		}
		m.run(ClaudeCode, true)
		same(t, m.files()[".claude.json"], state)
	}
}

func TestAProjectWhoseSettingsAreTheUsersIsRefused(t *testing.T) {
	m := newMachine(t, nil)
	refused := func() (all []Target) {
		for _, target := range everyAgent {
			if CheckScope(target, m.Options) != nil {
				all = append(all, target)
			}
		}
		return all
	}
	same(t, refused(), nil)
	t.Setenv("CODEX_HOME", m.dir+"/p/.codex")
	m.ok(os.Symlink("../.gemini", m.dir+"/p/.gemini"))
	same(t, refused(), []Target{Codex, Gemini})
	t.Setenv("HOME", m.dir+"/p")
	same(t, refused(), everyAgent)
	m.Undo = true
	same(t, refused(), nil)
}
