//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

var codex = agent{
	target: "codex", pkg: "@openai/codex", program: ".bin/codex",
	api:           api{"POST /v1/responses", parseResponses, replyToResponses},
	configure:     configureCodex,
	oneTurn:       []string{"exec", "--dangerously-bypass-hook-trust", "go"}, // approving needs a terminal or the app server
	lenient:       []string{"--sandbox=danger-full-access"},
	dialect:       codexAppServer,
	delegate:      call{"spawn_agent", arguments{"task_name": "help", "message": subtask, "fork_turns": "none"}},
	awaitSubagent: call{"wait_agent", arguments{}},
	shell:         codexShell,
	memory:        func(args arguments) call { return call{"mcp__ohmem__memory", args} },
	search:        "rg",
	edit: func(path, old, new string) call {
		return patch("*** Update File: " + path + "\n@@\n-" + old + "\n+" + new + "\n")
	},
	ways: []way{
		throughShell(codexShell),
		{name: "Add File", read: throughShell(codexShell).read, write: func(path, text string) []call {
			return []call{patch(addFile(path, text))}
		}},
		// Codex refuses one patch that does both.
		{name: "Delete File then Add File", read: throughShell(codexShell).read, write: func(path, text string) []call {
			return []call{patch(deleteFile(path)), patch(addFile(path, text))}
		}},
	},
}

func codexShell(script string) call { return call{"exec_command", arguments{"cmd": script}} }

func patch(changes string) call {
	return call{"apply_patch", arguments{"patch": "*** Begin Patch\n" + changes + "*** End Patch\n"}}
}

func deleteFile(path string) string { return "*** Delete File: " + path + "\n" }

func addFile(path, text string) string {
	change := "*** Add File: " + path + "\n"
	for line := range strings.Lines(text) {
		change += "+" + line
	}
	return change
}

// configureCodex has it wait for the server, which a busy machine is slow to start.
func configureCodex(t *testing.T, m *rig.Machine, modelURL string) (args, env []string) {
	writeFile(t, filepath.Join(m.Root, ".codex", "config.toml"), fmt.Sprintf(`
model_provider = "test"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
model_providers.test = { name = "test", base_url = "%s/v1", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`, modelURL, m.Dir))
	return []string{"-c", "mcp_servers.ohmem.required=true", "-c", fmt.Sprint("mcp_servers.ohmem.startup_timeout_sec=", rig.Patience.Seconds())}, nil
}

func parseResponses(body []byte) (result string, offersTools bool) {
	var request struct {
		Input []struct{ Output json.RawMessage }
	}
	_ = json.Unmarshal(body, &request) // the test finds a result that is missing
	for _, item := range request.Input {
		if item.Output != nil {
			result = string(item.Output)
		}
	}
	return result, true
}

func replyToResponses(id int64, c call) []event {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
	if strings.HasSuffix(c.tool, "_agent") {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","namespace":"collaboration","name":%q,"arguments":%s}`, id, c.tool, inJSON(inJSON(c.args)))
	} else if c.tool != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","namespace":"functions","name":"exec","input":%s}`, id, inJSON(inJavaScript(c)))
	}
	response := fmt.Sprintf(`"response":{"id":"resp_%d"}`, id)
	return []event{typed("response.created", response), typed("response.output_item.done", `"item":`+item), typed("response.completed", response)}
}

// inJavaScript words a call as Codex's model does, which reaches every tool through a script. Unless
// told to wait, Codex goes back to the model after a few seconds, with the command still running.
func inJavaScript(c call) string {
	wait := fmt.Sprintf(`"yield_time_ms": %d`, rig.Patience.Milliseconds())
	input := inJSON(c.args)
	switch c.tool {
	case "apply_patch":
		input = inJSON(c.args["patch"].(string))
	case "exec_command":
		input = fmt.Sprintf("{...%s, %s}", input, wait)
	}
	return fmt.Sprintf("// @exec: {%s}\ntext(await tools.%s(%s))", wait, c.tool, input)
}
