package setup

import (
	"fmt"
	"strings"
	"testing"
)

func TestAServerThatIsSwitchedOffIsReportedAndNotSaidToBeAllowed(t *testing.T) {
	for _, c := range []struct {
		target           Target
		file, text, says string
	}{
		{ClaudeCode, ".claude.json", `{"projects": {"~/p": {"disabledMcpServers": ["ohmem"]}}}`, "Claude Code => enable it with `/mcp` in this project"},
		{Codex, "p/.codex/config.toml", "[mcp_servers.ohmem]\ncommand = 'ohmem'\nenabled = false\n", "Codex => take `enabled` out of `[mcp_servers.ohmem]` in ~/p/.codex/config.toml"},
		{Gemini, ".gemini/settings.json", `{"mcp": {"allowed": ["github"]}}`, "Gemini CLI => add it to `mcp.allowed` in ~/.gemini/settings.json"},
		{Gemini, ".gemini/settings.json", `{"mcp": {"excluded": ["ohmem"]}}`, "Gemini CLI => take it out of `mcp.excluded` in ~/.gemini/settings.json"},
		{Gemini, ".gemini/mcp-server-enablement.json", `{"ohmem": {"enabled": false}}`, "Gemini CLI => take it out of ~/.gemini/mcp-server-enablement.json"},
		{OpenCode, "p/opencode.json", `{"mcp": {"ohmem": {"enabled": false}}}`, "OpenCode => take `mcp.ohmem` out of ~/p/opencode.json, or only its `enabled` if it has a command"},
	} {
		t.Run(c.text, func(t *testing.T) {
			m := newMachine(t, nil)
			m.trust()
			m.write(c.file, strings.ReplaceAll(c.text, "~", m.dir))
			r := m.run(c.target, false)
			same(t, len(r.Problems), 1)
			same(t, strings.Contains(fmt.Sprint(r.Advice), "may now"), false)
			same(t, m.problems(), "the ohmem server is switched off in "+c.says+"\n")
		})
	}
}

func TestListsThatSpareOhmemSwitchNothingOff(t *testing.T) {
	m := wiredMachine(t)
	m.write(".claude.json", `{"projects": {"/other": {"disabledMcpServers": ["ohmem"]}}}`)
	m.write(".gemini/settings.json", `{"mcp": {"allowed": ["db", "ohmem"], "excluded": ["db"]}, "hooksConfig": {"disabled": ["date"]}}`)
	same(t, m.problems(), "")
}

func TestGeminisHookIsSwitchedOffByItsNameOrElseItsCommand(t *testing.T) {
	const off = "the ohmem hook is switched off in Gemini CLI => take it out of `hooksConfig.disabled` in ~/.gemini/settings.json\n"
	m := wiredMachine(t)
	m.write(".gemini/settings.json", `{"hooksConfig": {"disabled": ["ohmem hook gemini"]}}`)
	same(t, m.problems(), off)
	m.replace("p/.gemini/settings.json", `"type"`, `"name": "notes", "type"`)
	same(t, m.problems(), "")
	m.replace(".gemini/settings.json", "ohmem hook gemini", "notes")
	same(t, m.problems(), off)
}
