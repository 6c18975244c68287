package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

// CheckScope refuses to wire a project whose settings the agent reads in other projects too, since a
// project's server starts a vault wherever it runs. It is apart from Run, which may need a vault to be started first.
func CheckScope(target Target, o Options) error {
	a, known := findAgent(hook.Agent(strings.ToLower(string(target))))
	if !known || o.User || o.Undo || !o.hasUsersSettings(a.name) {
		return nil
	}
	return hint.With(fmt.Errorf("%s's settings in %s are your own, and apply to other projects too", a.title, o.Project.Checkout),
		"run `%s` to set it up for every project, or run this in a project's directory", setupCommand(a.name, true))
}

func (o Options) hasUsersSettings(name hook.Agent) bool {
	same := func(a, b string) bool { return paths.Resolve(a) == paths.Resolve(b) }
	if home, err := os.UserHomeDir(); err == nil && same(o.Project.Checkout, home) {
		return true
	}
	switch name {
	case hook.Codex:
		return same(filepath.Join(o.Project.Checkout, ".codex", "config.toml"), filepath.Join(codexHome(), "config.toml"))
	case hook.Gemini:
		return same(geminiSettings(o.Project), geminiUserFile("settings.json"))
	case hook.OpenCode:
		return same(o.openCodeFolder(), openCodeUserFolder())
	default:
		return same(localSettings(o.Project.Checkout), claudeUserSettings())
	}
}
