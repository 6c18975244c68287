package setup

import (
	"path/filepath"

	"ohmem/cmd/internal/hook"
)

// claudeCode uses the local settings, since the memory directory's path is this machine's.
func claudeCode(o Options) (Result, error) {
	var former string
	advice := []string{
		"Start Claude Code again, and approve the ohmem server when it asks.",
		"Keep .claude/settings.local.json out of git: it names a folder on this machine.",
	}
	r, err := wire(o, advice,
		editJSON(filepath.Join(o.Project.Checkout, ".claude", "settings.local.json"), func(d *document) {
			former = o.redirectMemory(d)
			o.hook(d, hook.ClaudeCode, "index")
		}),
		editJSON(filepath.Join(o.Project.Checkout, ".mcp.json"), o.server))
	if err == nil && hasNotes(former) {
		r.Import = former
	}
	return r, err
}
