package setup

import "path/filepath"

const geminiEvent = "BeforeAgent"

func gemini(o Options) (Result, error) {
	return apply(o, []string{"Start Gemini CLI again. It runs a project's hooks and servers only in a folder that you trust."},
		editJSON(filepath.Join(o.Project.Checkout, ".gemini", "settings.json"), func(d *document) {
			o.hook(d, geminiEvent, "index --hook gemini")
			o.server(d)
		}))
}

// GeminiHook returns all that `ohmem index --hook gemini` prints: one line of JSON that adds the
// index, which may be empty, to the turn.
func GeminiHook(index string) string {
	if index == "" {
		return "{}\n"
	}
	return `{"hookSpecificOutput":{"hookEventName":"` + geminiEvent + `","additionalContext":` + quote(index) + "}}\n"
}
