//go:build linux

package agents

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"ohmem/integration/internal/rig"
)

var openCode = agent{
	target: "opencode", pkg: "opencode-ai", program: "opencode-linux-" + npmProcessors[runtime.GOARCH] + "/bin/opencode",
	api:       claudeCode.api,
	configure: configureOpenCode,
	oneTurn:   []string{"run", "go"},
	dialect:   dialect{[]string{"acp"}, openACP, promptACP, sayCompact},
	memory:    func(args arguments) call { return call{"ohmem_memory", args} },
	delegate:  call{"task", arguments{"description": "Help", "prompt": subtask, "subagent_type": "general"}},
}

var npmProcessors = map[string]string{"amd64": "x64", "arm64": "arm64"}

// configureOpenCode makes it ask about every tool but the one for subagents, since by default it asks
// about none. Unless npm is offline, it spends a minute trying to fetch its library for plugins.
func configureOpenCode(t *testing.T, m *rig.Machine, modelURL string) (args, env []string) {
	writeFile(t, filepath.Join(m.Root, ".config", "opencode", "opencode.json"), fmt.Sprintf(`{
		"model": "anthropic/claude-sonnet-4-5",
		"provider": {"anthropic": {"options": {"baseURL": "%s/v1", "apiKey": "none"}}},
		"permission": {"*": "ask", "task": "allow"},
		"snapshot": false,
		"experimental": {"mcp_timeout": %d}
	}`, modelURL, rig.Patience.Milliseconds()))
	return nil, []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true"}
}
