package setup

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// codexHookState is the user's answer to Codex's question about one hook. ohmem only ever reads it.
type codexHookState struct {
	Hash    string `toml:"trusted_hash"`
	Enabled *bool
}

// A codexWiring also has what decides whether Codex runs a hook.
type codexWiring struct {
	wiring
	hookFiles []layer
	config    codexConfig // the user's
	trusted   bool        // Codex heeds the project's files
}

func readCodex(o Options) (w codexWiring) {
	user := place{filepath.Join(codexHome(), "config.toml"), true}
	places := []place{{filepath.Join(codexHome(), "hooks.json"), true}}
	w.config = w.addCodexConfig(o, user)
	if p := o.Project; p != nil && paths.Exists(filepath.Join(p.Checkout, ".codex")) {
		places = append(places, place{file: filepath.Join(o.mainCheckout(), ".codex", "hooks.json")})
		if own := filepath.Join(p.Checkout, ".codex", "config.toml"); own != user.file {
			w.addCodexConfig(o, place{file: own})
		}
		w.trusted = cmp.Or(w.config.Projects[p.Checkout].Trust, w.config.Projects[p.GitTop()].Trust) == "trusted"
	}
	w.hookFiles = w.load(places...)
	w.addHooks(o, hook.Codex, w.hookFiles)
	return w
}

// addCodexConfig lays a file's server over that of the file before, setting by setting as Codex does.
func (w *wiring) addCodexConfig(o Options, p place) codexConfig {
	text, _ := read(p.file)
	_, config, err := parseCodex(text)
	if err != nil {
		w.unreadable(p.file, text, err)
	}
	server, first := config.Servers.Ohmem, w.server.entry.owner == absent
	if server == nil {
		return config
	}
	if server.Command != "" || first {
		w.addServer(p, o.tomlServer(server))
	}
	switch {
	case server.Enabled == nil:
	case *server.Enabled:
		w.off = nil
	default:
		w.off = serverSwitchedOff("Codex", "take `enabled` out of `[mcp_servers.ohmem]` in "+p.file)
	}
	asks := errors.New("the memory tool needs approval in Codex, so unattended runs cannot use it")
	switch {
	case server.Approval == "approve":
		w.asks = nil
	case server.Approval != "":
		w.asks = hint.With(asks, "set `%s` for the ohmem server in %s", strings.TrimSpace(codexApproval), p.file)
	case first:
		w.asks = asks
	}
	return config
}

func inspectCodex(o Options) wiring {
	w := readCodex(o)
	if !w.exists() {
		return w.wiring
	}
	if on := w.config.Features.Hooks; on != nil && !*on {
		w.fault(errors.New("hooks are switched off in Codex"), "take `hooks` out of `[features]` in "+filepath.Join(codexHome(), "config.toml"))
	}
	if !w.trusted && !w.forUser() && o.Project != nil {
		w.fault(fmt.Errorf("the folder %s is not trusted in Codex, so the settings in its .codex folder are ignored", o.Project.Checkout),
			"start `codex` there and trust the folder")
	}
	for _, h := range w.hooks {
		if !w.approved(h) && !w.runs(h.entry.event, !h.user) {
			w.fault(fmt.Errorf("the hook in %s is not approved in Codex, so `codex exec` silently skips it", h.file),
				"start `codex` and trust the hooks when it asks, or with `/hooks`")
			break
		}
	}
	return w.wiring
}

// runs reports whether Codex runs the user's hook for an event, or else the project's.
func (w codexWiring) runs(event hook.EventName, user bool) bool {
	return (user || w.trusted) && slices.ContainsFunc(w.hooks, func(h placed[wiredHook]) bool {
		return h.entry.event == event && h.user == user && w.approved(h)
	})
}

// CodexProjectAnswers reports whether Codex also sends an event to a hook of the project's, so that the
// user's hook, which asks this, should say nothing.
func CodexProjectAnswers(p *settings.Project, executable string, event hook.EventName) bool {
	w := readCodex(Options{Project: p, Executable: executable})
	if w.runs(event, true) {
		return w.runs(event, false)
	}
	// The caller runs although it is not approved, so Codex was told to run every hook.
	return w.trusted && slices.ContainsFunc(w.hooks, func(h placed[wiredHook]) bool { return h.entry.event == event && !h.user })
}

var wordStart = lazy.Regexp(`\B[A-Z]`)

// approved looks a hook up as Codex does, by its place and a hash of its definition with the defaults
// filled in. For a hook that the user has added settings to, any hash is taken to be right.
func (w codexWiring) approved(h placed[wiredHook]) bool {
	event, group, index := strings.ToLower(wordStart().ReplaceAllString(string(h.entry.event), "_$0")), h.entry.at[2], h.entry.at[4]
	key := ":" + event + ":" + group + ":" + index
	state := cmp.Or(w.config.Hooks.State[h.file+key], w.config.Hooks.State[paths.Resolve(filepath.Dir(h.file))+"/hooks.json"+key])
	if state.Hash == "" || state.Enabled != nil && !*state.Enabled {
		return false
	}
	file := w.hookFiles[slices.IndexFunc(w.hookFiles, func(l layer) bool { return l.place == h.place })]
	if len(file.get(h.entry.at).members()) > 2 || len(file.get(h.entry.at[:3]).members()) > 1 {
		return true
	}
	definition := `{"event_name":"` + event + `","hooks":[{"async":false,"command":` + quote(h.entry.command) + `,"timeout":600,"type":"command"}]}`
	return state.Hash == fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(definition)))
}
