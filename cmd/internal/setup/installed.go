package setup

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
)

// Agents returns the targets that are agents.
func Agents() (all []Target) {
	for _, a := range agents {
		all = append(all, Target(a.name))
	}
	return all
}

// ChooseAgents returns the agents that are named, each once, or with no names those that are on PATH.
func ChooseAgents(names []string) (chosen []Target, err error) {
	for _, name := range names {
		if _, known := findAgent(hook.Agent(strings.ToLower(name))); !known {
			return nil, fmt.Errorf("there is no agent %q: the agents are claude-code, codex, gemini and opencode", name)
		}
	}
	for _, a := range agents {
		named := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, string(a.name)) })
		if named || len(names) == 0 && a.installed() {
			chosen = append(chosen, Target(a.name))
		}
	}
	return chosen, nil
}

func (a agent) installed() bool {
	_, err := exec.LookPath(a.program)
	return err == nil
}

// Title returns an agent's name as people write it.
func (t Target) Title() string {
	a, _ := findAgent(hook.Agent(t))
	return a.title
}

// WiredForUser reports whether an agent is wired for every project, and not by this one too. If so, it
// also returns what keeps the agent from the memory.
func WiredForUser(target Target, o Options) (wired bool, problems []error) {
	a, known := findAgent(hook.Agent(target))
	if !known {
		return false, nil
	}
	if w := a.inspect(o); w.forUser() {
		return true, a.problems(w)
	}
	return false, nil
}
