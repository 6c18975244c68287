//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ohmem/integration/internal/rig"
)

var claudeStream = dialect{
	args: []string{"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"},
	open: func(*conversation) {},
	prompt: func(c *conversation, text string) string {
		c.send(`{"type":"user","message":{"role":"user","content":%s}}`, inJSON(text))
		return `"type":"result"`
	},
	compact: sayCompact,
}

func sayCompact(c *conversation) { c.say("/compact", reply) }

// ask sends a request of JSON-RPC, and returns what marks its response.
func (c *conversation) ask(method, params string) (mark string) {
	c.sent++
	mark = fmt.Sprintf(`"id":"ask-%d"`, c.sent)
	c.send(`{"jsonrpc":"2.0",%s,"method":%q,"params":%s}`, mark, method, params)
	return mark
}

// result makes a request of JSON-RPC that must succeed.
func result[T any](c *conversation, method, params string) T {
	c.t.Helper()
	var response struct{ Result *T }
	line := c.until(c.ask(method, params), reply)
	if err := json.Unmarshal([]byte(line), &response); err != nil || response.Result == nil {
		c.t.Fatalf("%s gave %s, %v", method, line, err)
	}
	return *response.Result
}

// openACP starts a session of the Agent Client Protocol, which Gemini CLI and OpenCode both speak.
func openACP(c *conversation) {
	result[struct{}](c, "initialize", `{"protocolVersion":1,"clientCapabilities":{}}`)
	c.id = result[struct{ SessionID string }](c, "session/new", `{"mcpServers":[],"cwd":`+inJSON(c.machine.Dir)+`}`).SessionID
}

func promptACP(c *conversation, text string) string {
	return c.ask("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":%s}]}`, c.id, inJSON(text)))
}

var codexAppServer = dialect{
	args: []string{"app-server"},
	open: func(c *conversation) {
		result[struct{}](c, "initialize", `{"clientInfo":{"name":"test","version":"1"}}`)
		approveCodexHooks(c)
		c.id = result[struct{ Thread struct{ ID string } }](c, "thread/start", `{"approvalPolicy":"never"}`).Thread.ID
	},
	prompt: func(c *conversation, text string) string {
		c.ask("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[{"type":"text","text":%s}]}`, c.id, inJSON(text)))
		return codexTurnEnd(c)
	},
	compact: func(c *conversation) {
		c.ask("thread/compact/start", fmt.Sprintf(`{"threadId":%q}`, c.id))
		c.until(codexTurnEnd(c), reply)
	},
}

func codexTurnEnd(c *conversation) string {
	return fmt.Sprintf(`"method":"turn/completed","params":{"threadId":%q`, c.id)
}

// approveCodexHooks does what the user does with /hooks, and which doctor must ask for until then.
func approveCodexHooks(c *conversation) {
	c.t.Helper()
	if said := c.machine.Run("doctor").Stdout; !strings.Contains(said, "is not approved in Codex") {
		c.t.Errorf("doctor does not ask for the hook's approval:\n%s", said)
	}
	type hook struct{ Key, CurrentHash string }
	config, err := os.OpenFile(filepath.Join(c.machine.Root, ".codex", "config.toml"), os.O_APPEND|os.O_WRONLY, 0)
	rig.Check(c.t, err)
	defer config.Close()
	for _, folder := range result[struct{ Data []struct{ Hooks []hook } }](c, "hooks/list", `{}`).Data {
		for _, h := range folder.Hooks {
			fmt.Fprintf(config, "hooks.state.%q.trusted_hash = %q\n", h.Key, h.CurrentHash)
		}
	}
}
