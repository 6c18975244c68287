//go:build linux

package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ohmem/integration/internal/rig"
)

// An agent is how to start one of the programs, and how its model would use it.
type agent struct {
	target  string // for `ohmem setup`
	pkg     string // on npm
	program string // a pattern below node_modules
	api     api

	// configure writes the user's own settings, and returns the arguments and variables that every run
	// needs. It allows no tool but the one that starts a subagent.
	configure func(t *testing.T, m *rig.Machine, modelURL string) (args, env []string)
	oneTurn   []string // the arguments for a single turn with nobody to ask
	lenient   []string // those that add the use of its shell and its file tools
	dialect   dialect  // for many turns in one process

	shell  func(script string) call
	memory func(arguments) call             // ohmem's tool
	search string                           // a command that reads every file in a folder
	edit   func(path, old, new string) call // changes one line
	ways   []way

	delegate      call // starts a subagent with a conversation of its own
	awaitSubagent call // if delegate does not wait
	handBack      call // if a subagent cannot end with a reply
}

var everyAgent = []agent{claudeCode, codex, gemini, openCode}

// A call is a model's use of a tool.
type call struct {
	tool string
	args arguments
}

type arguments map[string]any

// installed returns the agent's program, or skips the test as [rig.Need] does.
func (a agent) installed(t *testing.T) string {
	t.Helper()
	rig.Need(t, "node")
	dir, err := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("OHMEM_AGENTS"), "../../.tools/agents"), "node_modules"))
	rig.Check(t, err)
	pinned := readManifest("package.json").Dependencies[a.pkg]
	programs, _ := filepath.Glob(filepath.Join(dir, a.program))
	if len(programs) == 0 || readManifest(filepath.Join(dir, a.pkg, "package.json")).Version != pinned {
		rig.SkipOn(t, fmt.Errorf("%s %s is not in %s; `make agents` installs it", a.pkg, pinned, dir))
	}
	return programs[0]
}

type manifest struct {
	Version      string
	Dependencies map[string]string
}

// readManifest gives nothing for a file that is missing or damaged.
func readManifest(file string) (m manifest) {
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, &m)
	return m
}

// command prepares a run of the agent on a machine.
func (a agent) command(t *testing.T, m *rig.Machine, modelURL string, more ...string) *exec.Cmd {
	t.Helper()
	args, env := a.configure(t, m, modelURL)
	cmd := m.Command(a.installed(t), append(args, more...)...)
	cmd.Env = append(append(cmd.Env, env...), "SHELL=/bin/bash", "TMPDIR="+t.TempDir())
	return cmd
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Check(t, os.WriteFile(path, []byte(text), 0o644))
}

func inJSON[T string | arguments](value T) string {
	text, _ := json.Marshal(value) // strings can always be encoded
	return string(text)
}
