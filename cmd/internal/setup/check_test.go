package setup

import (
	"os"
	"strings"
	"testing"

	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// problems returns what Check finds, a line for each with its next step.
func (m machine) problems() (lines string) {
	for _, s := range Check(m.Project, m.Executable) {
		for _, p := range s.Problems {
			lines += strings.ReplaceAll(p.Error()+" => "+hint.Of(p)+"\n", m.dir, "~")
		}
	}
	return lines
}

func (m machine) wantProblem(phrases ...string) {
	m.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(m.problems(), phrase) {
			m.Errorf("%q is not among the problems:\n%s", phrase, m.problems())
		}
	}
}

func (m machine) replace(file, old, new string) {
	m.Helper()
	text, err := os.ReadFile(m.dir + "/" + file)
	m.ok(err)
	if !strings.Contains(string(text), old) {
		m.Fatalf("%s lacks %q", file, old)
	}
	m.write(file, strings.ReplaceAll(string(text), old, new))
}

// trust gives the answers that only the user may give. The hashes are those that Codex 0.177.3 wrote.
func (m machine) trust() {
	m.write(".gemini/trustedFolders.json", `{"`+m.dir+`/q": "TRUST_PARENT"}`)
	config := "[projects.'" + m.dir + "/p']\ntrust_level = 'trusted'\n"
	for event, hash := range map[string]string{
		"session_start":      "8fbfc54d074ca67debe906072a6f4ad8e9caa03dc3cf290d0b0046ae38a175f4",
		"user_prompt_submit": "7c48ff1c5fd8c05be47ffd3d2afc1005d58b9021ecdd6a5ede24d062ab5525ce",
		"subagent_start":     "eace2174ce4d0344050f97b4f03db2d9344f63210c954796431360bcd08d2a4d",
	} {
		config += "[hooks.state.'" + m.dir + "/p/.codex/hooks.json:" + event + ":0:0']\ntrusted_hash = 'sha256:" + hash + "'\n"
	}
	m.write(".codex/config.toml", config)
}

func wiredMachine(t *testing.T) machine {
	m := newMachine(t, nil)
	m.trust()
	for _, target := range everyAgent {
		same(t, m.run(target, false).Problems, nil)
	}
	return m
}

func TestEachFaultInTheWiringIsFoundWithItsNextStep(t *testing.T) {
	const local, gemini, plugin = "p/.claude/settings.local.json", "p/.gemini/settings.json", "p/.opencode/plugins/ohmem.js"
	for _, c := range []struct {
		file, old, new, says string
		cure                 Target // the setup that fixes it, if one does
	}{
		{local, "SubagentStart", "Stop", "no ohmem hook for SubagentStart", ClaudeCode},
		{local, "hook claude-code", "index", "from an earlier version", ClaudeCode},
		{local, "/p/.oharness/memory", "/q/.oharness/memory", "copied or moved", ClaudeCode},
		{local, "mcp__ohmem__memory", "Read", "not allowed", ClaudeCode},
		{local, `"allow"`, `"deny"`, "out of `permissions.deny`", ""},
		{local, "enabledMcpjsonServers", "other", "not approved", ClaudeCode},
		{local, "enabledMcpjsonServers", "disabledMcpjsonServers", "is refused", ""},
		{local, `"hooks": {`, `"disableAllHooks": true, "hooks": {`, "switched off", ""},
		{"p/.mcp.json", `"command": "ohmem"`, `"command": "/gone/ohmem"`, "cannot start ohmem with the command in ~/p/.mcp.json", ClaudeCode},
		{"p/.mcp.json", `"ohmem": {`, `"other": {`, "no memory tool", ClaudeCode},
		{"p/.mcp.json", `"args"`, `args`, "line 5", ""},
		{"p/.codex/config.toml", codexApproval, "", "needs approval", Codex},
		{"p/.codex/config.toml", `"approve"`, `"prompt"`, "set `default_tools_approval_mode", ""},
		{"p/.codex/hooks.json", "ohmem hook", "/gone/ohmem hook", "is not approved", ""},
		{".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "`/hooks`", ""},
		{".codex/config.toml", "'trusted'", "'untrusted'", "~/p is not trusted in Codex", ""},
		{gemini, `"trust"`, `"other"`, "unattended run has no memory tool", Gemini},
		{gemini, `"trust": true`, `"trust": false`, "set its `trust` to true", ""},
		{".gemini/trustedFolders.json", `"}`, `", "/": "DO_NOT_TRUST"}`, "", ""},
		{".gemini/trustedFolders.json", "TRUST_PARENT", "TRUST_FOLDER", "~/p is not trusted in Gemini", ""},
		{plugin, "session.compacted", "session.idle", "from another version", OpenCode},
		{plugin, `program = "ohmem"`, `program = "/gone/ohmem"`, "cannot start ohmem", OpenCode},
		{plugin, "\n", "\r\n", "", ""},
	} {
		t.Run(c.file+" "+c.new, func(t *testing.T) {
			m := wiredMachine(t)
			m.replace(c.file, c.old, c.new)
			m.wantProblem(c.says)
			if c.cure != "" {
				m.wantProblem("=> run `ohmem setup " + string(c.cure) + "`")
				m.run(c.cure, false)
			}
			if c.cure != "" || c.says == "" {
				same(t, m.problems(), "")
			}
		})
	}
}

func TestOnlyAgentsThatAreWiredAreChecked(t *testing.T) {
	m := newMachine(t, map[string]string{".claude/settings.json": "{", ".codex/config.toml": "=", "p/.gemini/settings.json": "{}"})
	same(t, Check(m.Project, m.Executable), nil)
	m.forUser().run(OpenCode, false)
	same(t, Check(m.Project, m.Executable), []Status{{Agent: "OpenCode", User: true}})
}

func TestHooksThatDifferAreFoundToBeDoubled(t *testing.T) {
	m := wiredMachine(t)
	m.forUser().run(ClaudeCode, false)
	same(t, m.problems(), "")
	m.install("opt/ohmem")
	m.forUser().run(ClaudeCode, false)
	m.wantProblem("may get the index twice")
}

func TestTheUsersCodexHookGivesWayOnlyToOneThatRuns(t *testing.T) {
	m := wiredMachine(t)
	m.forUser().run(Codex, false)
	same(t, m.problems(), "")
	m.write(".codex/config.toml", strings.ReplaceAll(m.files()[".codex/config.toml"], "~", m.dir)+
		"[hooks.state.'"+m.dir+"/.codex/hooks.json:session_start:0:0']\ntrusted_hash = 'any'\n")
	m.replace(".codex/hooks.json", `"type"`, `"timeout": 5, "type"`)
	same(t, CodexProjectAnswers(m.Project, m.Executable, "SessionStart"), true)
	m.replace(".codex/config.toml", "sha256:", "older:")
	same(t, CodexProjectAnswers(m.Project, m.Executable, "SessionStart"), false)
}

func TestAWorktreeIsWiredWhereEachAgentLooks(t *testing.T) {
	m := newMachine(t, map[string]string{
		"p/.git/HEAD": "ref", "p/.git/objects/o": "", "p/.git/refs/r": "",
		"p/.git/worktrees/w/HEAD": "ref", "p/.git/worktrees/w/commondir": "../..", "w/.git": "gitdir: ../p/.git/worktrees/w",
	})
	m.trust()
	m.run(ClaudeCode, false)
	m.run(Gemini, false)
	m.replace("p/.mcp.json", `"args"`, `"env": {"A": "b"}, "args"`)
	m.wantProblem("overrides a different one")
	m.run(ClaudeCode, false)

	home, err := settings.FindHome()
	m.ok(err)
	m.Project, err = home.Project(m.dir + "/w")
	m.ok(err)
	same(t, m.problems(), "Gemini CLI is set up in ~/p, but not in this worktree => run `ohmem setup gemini` here, or `ohmem setup gemini --user` for every worktree\n")
	m.run(Gemini, false)
	m.run(Codex, false)
	same(t, m.problems(), "")
	same(t, m.files()["w/.codex/hooks.json"], "")
}

func TestTheReleasedServersAreAllowedWhereTheyStand(t *testing.T) {
	const table, rest = "\ufeff[mcp_servers.ohmem]\r\ncommand = \"ohmem\"\r\nargs = [\"mcp\"]\r\n", "\r\n# mine\r\n[mcp_servers.ohmem.env]\r\ncommand = 'a'\r\n"
	m := newMachine(t, map[string]string{
		"p/.codex/config.toml":    table + rest,
		"p/.gemini/settings.json": `{"mcpServers": {"ohmem": {"command": "ohmem", "args": ["mcp"]}}}`,
	})
	m.run(Codex, false)
	m.run(Gemini, false)
	same(t, m.files()["p/.codex/config.toml"], table+"default_tools_approval_mode = \"approve\"\r\n"+rest)
	same(t, strings.Contains(m.files()["p/.gemini/settings.json"], `"args": ["mcp"], "trust": true}`), true)
}
