//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"ohmem/integration/internal/rig"
)

var gemini = agent{
	target: "gemini", pkg: "@google/gemini-cli", program: ".bin/gemini",
	api:       api{"POST /v1beta/models/" + geminiModel + ":streamGenerateContent", parseContents, replyToContents},
	configure: configureGemini,
	oneTurn:   []string{"--prompt", "go"},
	lenient:   []string{"--approval-mode", "yolo"},
	dialect:   dialect{[]string{"--acp"}, openACP, promptACP, overflowGemini},
	delegate:  call{"invoke_agent", arguments{"agent_name": "generalist", "prompt": subtask}},
	handBack:  call{"complete_task", arguments{"result": `{"response": "Done."}`}},
	shell:     geminiShell,
	memory:    func(args arguments) call { return call{"mcp_ohmem_memory", args} },
	search:    "grep -r",
	edit: func(path, old, new string) call {
		return call{"replace", arguments{"file_path": path, "instruction": "Change the line.", "old_string": old, "new_string": new}}
	},
	ways: []way{throughShell(geminiShell), {name: "write_file", read: geminiRead, write: geminiWrite}},
}

const geminiModel = "gemini-2.5-pro"

func geminiShell(script string) call { return call{"run_shell_command", arguments{"command": script}} }
func geminiRead(path string) call    { return call{"read_file", arguments{"file_path": path}} }

func geminiWrite(path, text string) []call {
	return []call{{"write_file", arguments{"file_path": path, "content": text}}}
}

func configureGemini(t *testing.T, m *rig.Machine, modelURL string) (args, env []string) {
	writeFile(t, filepath.Join(m.Root, ".gemini", "trustedFolders.json"), inJSON(arguments{m.Dir: "TRUST_FOLDER"}))
	writeFile(t, filepath.Join(m.Root, ".gemini", "settings.json"), `{
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"model": {"disableLoopDetection": true},
		"privacy": {"usageStatisticsEnabled": false},
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"tools": {"allowed": ["invoke_agent", "generalist"]}
	}`)
	return []string{"--model", geminiModel}, []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=none", "GEMINI_CLI_NO_RELAUNCH=1"}
}

func parseContents(body []byte) (result string, offersTools bool) {
	var request struct {
		Tools    []struct{}
		Contents []struct {
			Parts []struct {
				FunctionResponse struct{ Response json.RawMessage }
			}
		}
	}
	_ = json.Unmarshal(body, &request) // the test finds a result that is missing
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if response := part.FunctionResponse.Response; response != nil {
				result = string(response)
			}
		}
	}
	return result, len(request.Tools) > 0
}

func replyToContents(_ int64, c call) []event {
	part, tokens := `{"text":"Done."}`, 1
	if c.tool == fullContext.tool {
		tokens = 900_000
	} else if c.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, c.tool, inJSON(c.args))
	}
	const response = `{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":%d}}`
	return []event{{data: fmt.Sprintf(response, part, tokens)}}
}

// fullContext ends a turn, and reports that the conversation has nearly filled the model's context.
var fullContext = call{tool: "(full)"}

// overflowGemini makes it compress by itself, which it does after the next prompt's hook.
func overflowGemini(c *conversation) {
	c.say("Go on.", func(request) call { return fullContext })
	c.say("Go on.", reply)
}

// summarizeForGemini answers the requests for a summary, which are not streamed.
func summarizeForGemini(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, replyToContents(0, call{})[0].data)
}
