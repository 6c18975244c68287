package setup

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheUsersOtherSettingsAreNeverShown(t *testing.T) {
	for _, c := range []struct {
		target     Target
		file, text string
	}{
		{ClaudeCode, ".claude.json", `{"primaryApiKey":"SECRET"}`},
		{ClaudeCode, ".claude.json", "{\n  \"primaryApiKey\": \"SECRET\"\n}\n"},
		{ClaudeCode, "p/.claude/settings.local.json", `{"permissions":{"allow":["Bash(SECRET)"]},"env":{"TOKEN":"SECRET"},"hooks":{"Stop":[]}}`},
		{Gemini, "p/.gemini/settings.json", "{\n  \"a\": 1 // SECRET\n}"},
		{Codex, "p/.codex/config.toml", "a = 1\r\ntoken = 'SECRET'"},
	} {
		m := newMachine(t, map[string]string{"p/.git/HEAD": "ref", c.file: c.text})
		for _, undo := range []bool{false, true} {
			if shown := fmt.Sprint(m.run(c.target, undo).Changes); strings.Contains(shown, "SECRET") || !strings.Contains(shown, c.file) {
				t.Errorf("%q: the changes are %s", c.text, shown)
			}
		}
	}
}

func TestAChangeToJSONIsShownValueByValue(t *testing.T) {
	same(t, diff("a.json", `{"list":["ohmem","mine"],"server":{"command":"/old/ohmem"}}`, `{"list":["mine"],"server":{"command":"ohmem","trust":true}}`),
		`--- a.json
+++ a.json
@@ settings @@
-list[]: "ohmem"
-server.command: "/old/ohmem"
+server.command: "ohmem"
+server.trust: true
`)
}
