package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/hook"
	"ohmem/sync/hint"
)

func inspectClaude(o Options) (w wiring) {
	places := []place{{claudeUserSettings(), true}}
	if o.Project != nil {
		places = append(places, place{file: filepath.Join(o.Project.Checkout, ".claude", "settings.json")},
			place{file: localSettings(o.mainCheckout())},
			place{file: localSettings(o.Project.Checkout)})
	}
	layers := w.load(places...)
	w.addHooks(o, hook.ClaudeCode, layers)
	w.asks = claudeAsks(layers)
	state := w.load(place{claudeState(), true})[0]
	w.addServer(state.place, o.jsonServer(state.get(serverKey)))
	if o.Project != nil {
		w.addClaudeProjectServer(o, state, layers)
		if state.get(o.claudeProject().and("disabledMcpServers")).has(serverName) {
			w.off = serverSwitchedOff("Claude Code", "enable it with `/mcp` in this project")
		}
		if err := CheckClaudeMemory(o.Project); err != nil {
			w.faults = append(w.faults, err)
		}
	}
	if off, file := setting(layers, path{"disableAllHooks"}); off.raw == "true" && w.exists() {
		w.fault(errors.New("hooks are switched off in Claude Code"), "take `disableAllHooks` out of "+file)
	}
	return w
}

func (w *wiring) addClaudeProjectServer(o Options, state layer, settings []layer) {
	project := w.load(place{file: filepath.Join(o.Project.Checkout, ".mcp.json")})[0]
	server, copied := project.get(serverKey), state.get(o.repositoryServer())
	w.addServer(project.place, o.jsonServer(server))
	w.addServer(place{file: state.file}, o.jsonServer(copied))
	all, _ := setting(settings, path{"enableAllProjectMcpServers"})
	switch refusal := listing(settings, path{"disabledMcpjsonServers"}, serverName); {
	case !server.exists(), w.server.entry.owner == foreign:
	case copied.exists() && !copied.equals(server):
		w.faults = append(w.faults, hint.With(fmt.Errorf("the ohmem server in %s overrides a different one in %s", state.file, project.file),
			"unless you meant that, run `claude mcp remove ohmem --scope local` and `ohmem setup claude-code` in %s", o.mainCheckout()))
	case copied.exists():
	case refusal != "":
		w.off = hint.With(errors.New("the ohmem server is refused in Claude Code"), "take it out of `disabledMcpjsonServers` in %s", refusal)
	case all.raw != "true" && listing(settings, claudeApproved, serverName) == "":
		w.fault(fmt.Errorf("the ohmem server in %s is not approved in Claude Code", project.file), "run `ohmem setup claude-code`")
	}
}

func claudeAsks(layers []layer) error {
	rules := []string{claudeTool, "mcp__ohmem", "mcp__ohmem__*"}
	for _, list := range []string{"deny", "ask"} {
		if file := listing(layers, path{"permissions", list}, rules...); file != "" {
			return hint.With(errors.New("a rule keeps Claude Code from using the memory tool unattended"), "take it out of `permissions.%s` in %s", list, file)
		}
	}
	if listing(layers, claudeAllowed, rules...) == "" {
		return errors.New("the memory tool is not allowed in Claude Code, so unattended runs cannot use it")
	}
	return nil
}

// listing returns a file that has one of the texts in a list, or "".
func listing(layers []layer, list path, texts ...string) string {
	for _, l := range layers {
		if slices.ContainsFunc(texts, l.get(list).has) {
			return l.file
		}
	}
	return ""
}
