package setup

import (
	"fmt"
	"strings"
	"testing"
)

const foreignJSON = `{"mcpServers": {"ohmem": {"command": "/bin/sh", "env": {"K": "mine"}}}}`

func TestAForeignServerIsNeitherAllowedNorRemoved(t *testing.T) {
	const table = "[mcp_servers.ohmem]\ncommand = '/bin/sh'\n"
	for _, c := range []struct {
		target     Target
		user       bool
		file, text string
	}{
		{ClaudeCode, false, "p/.mcp.json", foreignJSON},
		{ClaudeCode, false, "p/.mcp.json", `{"mcpServers": {"ohmem": {"type": "http", "url": "http://example.invalid"}}}`},
		{ClaudeCode, false, ".claude.json", `{"projects": {"~/p": ` + foreignJSON + `}}`},
		{ClaudeCode, true, ".claude.json", foreignJSON},
		{Codex, false, "p/.codex/config.toml", table},
		{Codex, true, ".codex/config.toml", table},
		{Gemini, false, "p/.gemini/settings.json", foreignJSON},
		{Gemini, true, ".gemini/settings.json", foreignJSON},
		{OpenCode, false, "p/opencode.json", `{"mcp": {"ohmem": {"type": "local", "command": ["/bin/sh"]}}}`},
		{OpenCode, true, ".config/opencode/opencode.json", `{"mcp": {"ohmem": {"type": "remote", "url": "http://example.invalid"}}}`},
	} {
		t.Run(string(c.target)+" "+c.file, func(t *testing.T) {
			m := newMachine(t, map[string]string{"p/.git/HEAD": "ref"})
			m.write(c.file, strings.ReplaceAll(c.text, "~", m.dir))
			project := m.Project
			if c.user {
				m = m.forUser()
			}
			before := m.files()
			r := m.run(c.target, false)
			for _, leave := range []string{claudeTool, `"trust"`, "approve"} {
				if strings.Contains(fmt.Sprint(m.files()), leave) {
					t.Errorf("%s was written", leave)
				}
			}
			same(t, strings.Contains(fmt.Sprint(r.Advice), "may now"), false)
			warning := "the server named ohmem in ~/" + c.file + " does not run ohmem, so "
			same(t, m.aboutTheServer(r.Problems), []string{warning + "setup does not allow it"})
			same(t, m.aboutTheServer(Check(project, m.Executable)[0].Problems), []string{warning + "setup does not allow it"})

			same(t, m.aboutTheServer(m.run(c.target, true).Problems), []string{warning + "it was not removed"})
			same(t, m.files(), before)
			same(t, Check(project, m.Executable), nil)
		})
	}
}

// aboutTheServer leaves out the questions that only the user may answer, about the folder and the hook.
func (m machine) aboutTheServer(problems []error) (all []string) {
	for _, p := range problems {
		if text := strings.ReplaceAll(p.Error(), m.dir, "~"); !strings.HasPrefix(text, "the folder") && !strings.HasPrefix(text, "the hook") {
			all = append(all, text)
		}
	}
	return all
}

func TestAForeignServerInTheProjectIsNotApprovedOrCopied(t *testing.T) {
	m := newMachine(t, map[string]string{"p/.git/HEAD": "ref", "p/.mcp.json": foreignJSON})
	m.run(ClaudeCode, false)
	same(t, strings.Contains(m.files()["p/.claude/settings.local.json"], "enabledMcpjsonServers"), false)
	same(t, m.files()[".claude.json"], "")
}

func TestAServerThatBecameForeignIsNotHandedTheEarlierPermission(t *testing.T) {
	m := newMachine(t, map[string]string{"p/.git/HEAD": "ref"})
	m.run(ClaudeCode, false)
	m.write("p/.mcp.json", foreignJSON)
	same(t, m.run(ClaudeCode, false).Changes, nil)
	m.wantProblem("overrides a different one")
	m.run(ClaudeCode, true)
	same(t, m.files()["p/.claude/settings.local.json"]+m.files()[".claude.json"], "")
	same(t, m.files()["p/.mcp.json"], foreignJSON)
}
