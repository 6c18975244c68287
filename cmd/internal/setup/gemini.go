package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/settings"
)

func gemini(o Options) (Result, error) {
	return wire(o, []string{"Start Gemini CLI again. It runs a project's hooks and servers only in a folder that you trust."},
		editJSON(geminiSettings(o.Project), func(d *document) {
			o.hook(d, hook.Gemini, "index --hook gemini")
			o.server(d)
		}), o.showToGemini())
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
	wiring, _ := read(geminiSettings(p))
	text, _ := read(rules.File)
	return strings.Contains(wiring, serverName) && rules.AddTo(text) != text
}
