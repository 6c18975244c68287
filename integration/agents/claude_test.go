//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"testing"

	"ohmem/integration/internal/rig"
)

var claudeCode = agent{
	target: "claude-code", pkg: "@anthropic-ai/claude-code", program: "@anthropic-ai/claude-code-linux-*/claude",
	api:       api{"POST /v1/messages", parseMessages, replyToMessages},
	configure: configureClaude,
	oneTurn:   []string{"--print", "go"},
	lenient:   []string{"--permission-mode=acceptEdits", "--allowedTools=Bash,Read,Write"},
	dialect:   claudeStream,
	delegate:  call{"Agent", arguments{"description": "Help", "prompt": subtask, "subagent_type": "general-purpose", "run_in_background": false}},
	shell:     claudeShell,
	memory:    func(args arguments) call { return call{"mcp__ohmem__memory", args} },
	search:    "rg",
	edit: func(path, old, new string) call { // its own Edit refuses a file that it has not Read
		return claudeShell(fmt.Sprintf("sed -i 's/%s/%s/' %s", old, new, path))
	},
	ways: []way{
		throughShell(claudeShell),
		{name: "Read then Bash", read: claudeRead, write: throughShell(claudeShell).write},
		{name: "Write", read: claudeRead, refusal: "modified since read", write: func(path, text string) []call {
			return []call{{"Write", arguments{"file_path": path, "content": text}}}
		}},
	},
}

func claudeShell(script string) call { return call{"Bash", arguments{"command": script}} }
func claudeRead(path string) call    { return call{"Read", arguments{"file_path": path}} }

func configureClaude(_ *testing.T, _ *rig.Machine, modelURL string) (args, env []string) {
	return nil, []string{
		"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=none",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "MCP_TIMEOUT=" + fmt.Sprint(rig.Patience.Milliseconds()),
	}
}

func parseMessages(body []byte) (result string, offersTools bool) {
	var request struct {
		Tools    []struct{}
		Messages []struct {
			Content []struct {
				Type    string
				Content json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request) // it passes over a message whose content is a string
	for _, message := range request.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				result = string(block.Content)
			}
		}
	}
	return result, len(request.Tools) > 0
}

func replyToMessages(id int64, c call) []event {
	block, delta, reason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if c.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, id, c.tool)
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, inJSON(inJSON(c.args)))
		reason = "tool_use"
	}
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	return []event{
		typed("message_start", fmt.Sprintf(`"message":{"id":"msg_%d","type":"message","role":"assistant","model":"test","content":[],%s}`, id, usage)),
		typed("content_block_start", `"index":0,"content_block":`+block),
		typed("content_block_delta", `"index":0,"delta":`+delta),
		typed("content_block_stop", `"index":0`),
		typed("message_delta", fmt.Sprintf(`"delta":{"stop_reason":%q},%s`, reason, usage)),
		{"message_stop", `{"type":"message_stop"}`},
	}
}
