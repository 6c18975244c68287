package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/settings"
)

var geminiTrustsServer = serverKey.and("trust")

func gemini(o Options) (Result, error) {
	if o.User {
		return wire(o, []string{"Start Gemini CLI again."}, editJSON(geminiUserFile("settings.json"), o.geminiEntries))
	}
	return wire(o, o.inWorktrees([]string{"Start Gemini CLI again."}, ".gemini/settings.json"),
		editJSON(geminiSettings(o.Project), o.geminiEntries), o.showToGemini())
}

// geminiEntries keeps the user's own word on whether to trust the server.
func (o Options) geminiEntries(d *document) {
	o.hooks(d, hook.Gemini)
	o.server(d)
	if o.jsonServer(d.get(serverKey)).owner == ours && !d.get(geminiTrustsServer).exists() {
		d.set(geminiTrustsServer, "true")
	}
}

func geminiUserFile(name string) string {
	return filepath.Join(userFolder("GEMINI_CLI_HOME"), ".gemini", name)
}

func geminiSettings(p *settings.Project) string {
	return filepath.Join(p.Checkout, ".gemini", "settings.json")
}

// geminiRules undo git's ignoring of the notes for Gemini CLI, which refuses to read what git ignores.
func geminiRules(p *settings.Project) settings.IgnoreRules {
	return settings.IgnoreRules{
		File: filepath.Join(p.Checkout, ".geminiignore"), Lines: []string{"!.oharness/memory/", "!.oharness/memory/**"},
	}
}

func (o Options) showToGemini() edit {
	rules := geminiRules(o.Project)
	if !o.Undo {
		return addRules(rules)
	}
	return edit{rules.File, func(text string) (string, error) {
		return strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
			return slices.Contains(rules.Lines, strings.TrimSpace(line))
		}), ""), nil
	}}
}

// GeminiIsBlind reports whether Gemini CLI is wired into a project, and would refuse notes that git ignores.
func GeminiIsBlind(p *settings.Project) bool {
	rules := geminiRules(p)
	own, _ := read(geminiSettings(p))
	users, _ := read(geminiUserFile("settings.json"))
	text, _ := read(rules.File)
	return strings.Contains(own+users, serverName) && rules.AddTo(text) != text
}
