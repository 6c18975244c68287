package setup

import (
	"path/filepath"

	"ohmem/cmd/internal/hook"
)

func gemini(o Options) (Result, error) {
	return apply(o, []string{"Start Gemini CLI again. It runs a project's hooks and servers only in a folder that you trust."},
		editJSON(filepath.Join(o.Project.Checkout, ".gemini", "settings.json"), func(d *document) {
			o.hook(d, hook.Gemini, "index --hook gemini")
			o.server(d)
		}))
}
