package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/hook"
)

// An agent is how one program is wired, and how that is checked.
type agent struct {
	name    hook.Agent
	title   string
	program string // its name on PATH
	tools   string // what its permission covers
	wire    func(Options) (Result, error)
	inspect func(Options) wiring // reads the user's settings, and the project's if there is one
}

var agents = []agent{
	{hook.ClaudeCode, "Claude Code", "claude", "its memory tool", claudeCode, inspectClaude},
	{hook.Codex, "Codex", "codex", "all its tools", codex, inspectCodex},
	{hook.Gemini, "Gemini CLI", "gemini", "all its tools", gemini, inspectGemini},
	{hook.OpenCode, "OpenCode", "opencode", "its memory tool", openCode, inspectOpenCode},
}

func findAgent(name hook.Agent) (agent, bool) {
	i := slices.IndexFunc(agents, func(a agent) bool { return a.name == name })
	if i < 0 {
		return agent{}, false
	}
	return agents[i], true
}

func setupCommand(name hook.Agent, user bool) string {
	if user {
		return "ohmem setup " + string(name) + " " + userFlag
	}
	return "ohmem setup " + string(name)
}

// userFolder is the folder that a variable names, or else one below the user's home.
func userFolder(variable string, below ...string) string {
	home, _ := os.UserHomeDir() // Run refuses to write without one
	return cmp.Or(os.Getenv(variable), filepath.Join(home, filepath.Join(below...)))
}

// mainCheckout is the project's place in the checkout that its worktrees belong to, if there is one.
func (o Options) mainCheckout() string {
	if o.Project.InGit() {
		return o.Project.Root
	}
	return o.Project.Checkout
}

// inWorktrees advises on files that a new worktree has only if git gives them to it.
func (o Options) inWorktrees(advice []string, files string) []string {
	if o.User || !o.Project.InGit() {
		return advice
	}
	return append(advice, "To set up new git worktrees too, commit "+files+", or run this with "+userFlag+".")
}
