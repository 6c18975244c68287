package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

func inspectGemini(o Options) (w wiring) {
	places := []place{{geminiUserFile("settings.json"), true}}
	if o.Project != nil {
		places = append(places, place{file: geminiSettings(o.Project)})
	}
	layers := w.load(places...)
	w.addHooks(o, hook.Gemini, layers)
	server, file := setting(layers, serverKey)
	w.addServer(place{file, file == places[0].file}, o.jsonServer(server))
	if !w.exists() {
		return w
	}
	if trust := server.member("trust"); trust.raw != "true" {
		w.asks = errors.New("the ohmem server is not trusted in Gemini CLI, so an unattended run has no memory tool")
		if trust.exists() {
			w.asks = hint.With(w.asks, "set its `trust` to true in %s", file)
		}
	}
	w.off = geminiServerOff(layers)
	if err := geminiHookOff(layers, w.hooks); err != nil {
		w.faults = append(w.faults, err)
	}
	if o.Project != nil && !geminiTrusts(layers[0], o.Project.Checkout) {
		w.fault(fmt.Errorf("the folder %s is not trusted in Gemini CLI, which therefore runs no hook or server", o.Project.Checkout),
			"start `gemini` there and trust the folder, or use `/permissions` if it does not ask")
	}
	return w
}

// geminiServerOff looks at every file, since Gemini heeds the lists in all of them.
func geminiServerOff(layers []layer) error {
	const title = "Gemini CLI"
	for _, l := range layers {
		if allowed := l.get(path{"mcp", "allowed"}); allowed.isArray() && !allowed.has(serverName) {
			return serverSwitchedOff(title, "add it to `mcp.allowed` in "+l.file)
		}
	}
	if file := listing(layers, path{"mcp", "excluded"}, serverName); file != "" {
		return serverSwitchedOff(title, "take it out of `mcp.excluded` in "+file)
	}
	switches := geminiUserFile("mcp-server-enablement.json")
	text, _ := read(switches)
	if (&document{text: text}).get(path{serverName, "enabled"}).raw == "false" {
		return serverSwitchedOff(title, "take it out of "+switches)
	}
	return nil
}

func geminiHookOff(layers []layer, hooks []placed[wiredHook]) error {
	if on, file := setting(layers, path{"hooksConfig", "enabled"}); on.raw == "false" {
		return hint.With(errors.New("hooks are switched off in Gemini CLI"), "take `hooksConfig.enabled` out of %s", file)
	}
	for _, h := range hooks {
		if file := listing(layers, path{"hooksConfig", "disabled"}, cmp.Or(h.entry.name, h.entry.command)); file != "" {
			return hint.With(errors.New("the ohmem hook is switched off in Gemini CLI"), "take it out of `hooksConfig.disabled` in %s", file)
		}
	}
	return nil
}

// geminiTrusts follows Gemini's rule, by which the longest path that covers a folder decides.
func geminiTrusts(user layer, dir string) bool {
	if os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || user.get(path{"security", "folderTrust", "enabled"}).raw == "false" {
		return true
	}
	text, _ := read(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), geminiUserFile("trustedFolders.json")))
	var deciding value
	for _, rule := range (&document{text: text}).get(nil).members() {
		covered := rule.name
		if rule.text() == "TRUST_PARENT" {
			covered = filepath.Dir(covered)
		}
		if paths.Within(dir, paths.Resolve(covered)) && len(rule.name) > len(deciding.name) {
			deciding = rule
		}
	}
	return deciding.text() == "TRUST_FOLDER" || deciding.text() == "TRUST_PARENT"
}
