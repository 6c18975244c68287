package setup

import (
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/lazy"
	"ohmem/sync/hint"
)

// openCodePlugin is all of OpenCode's wiring: it sends the events, adds the server and allows the tool.
//
//go:embed opencode.js
var openCodePlugin string

const openCodeMark = "// Written by `ohmem setup opencode`"

var openCodeServerKey = path{"mcp", serverName}

var pluginProgram = lazy.Regexp(`(?m)^const program = (".*")\r?$`)

func openCodeUserFolder() string {
	return filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "opencode")
}

func (o Options) openCodeFolder() string {
	if o.User {
		return openCodeUserFolder()
	}
	return filepath.Join(o.Project.Checkout, ".opencode")
}

func (o Options) pluginFile() string { return filepath.Join(o.openCodeFolder(), "plugins", "ohmem.js") }

func (o Options) plugin(program string) string {
	return strings.NewReplacer(`const program = "ohmem"`, "const program = "+quote(program),
		`const serverArguments = ["mcp"]`, "const serverArguments = "+o.serverArguments()).Replace(openCodePlugin)
}

func openCode(o Options) (Result, error) {
	advice := o.inWorktrees([]string{"Start OpenCode again."}, ".opencode/plugins/ohmem.js")
	r, err := wire(o, advice, edit{o.pluginFile(), func(old string) (string, error) {
		if old != "" && !strings.Contains(old, openCodeMark) {
			return "", errors.New("ohmem did not write this plugin")
		}
		if o.Undo {
			return "", nil
		}
		return endedLike(old, o.plugin(o.program())), nil
	}})
	if o.Undo && len(r.Changes) > 0 {
		_ = syscall.Rmdir(o.openCodeFolder()) // it stays if it holds anything else
	}
	return r, err
}

func inspectOpenCode(o Options) (w wiring) {
	user, project := o, o
	user.User, project.User = true, false
	w.addPlugin(user)
	folders := []string{openCodeUserFolder()}
	if o.Project != nil {
		w.addPlugin(project)
		folders = append(folders, o.Project.Checkout, project.openCodeFolder())
	}
	var layers []layer
	for _, dir := range folders {
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			text, _ := read(filepath.Join(dir, name)) // not by load, since these may have commas that JSON forbids
			layers = append(layers, layer{place{filepath.Join(dir, name), dir == openCodeUserFolder()}, &document{text: text}})
		}
	}
	w.addOpenCodeServer(o, layers)
	if on, file := setting(layers, openCodeServerKey.and("enabled")); on.raw == "false" {
		w.off = serverSwitchedOff("OpenCode", "take `mcp.ohmem` out of "+file+", or only its `enabled` if it has a command")
	}
	if rule, file := setting(layers, path{"permission", "ohmem_memory"}); rule.exists() && rule.text() != "allow" {
		w.asks = hint.With(errors.New("a rule keeps OpenCode from using the memory tool unattended"), "take `permission.ohmem_memory` out of %s", file)
	}
	return w
}

// addOpenCodeServer adds the server in OpenCode's own settings, to which the plugin gives way.
func (w *wiring) addOpenCodeServer(o Options, layers []layer) {
	for _, l := range layers {
		if server := l.get(openCodeServerKey); server.member("command").exists() || server.member("url").exists() {
			w.addServer(l.place, o.serverRunning(server.member("command").member("0").text()))
		}
	}
}

func (w *wiring) addPlugin(o Options) {
	at := place{o.pluginFile(), o.User}
	text, _ := read(at.file)
	line := pluginProgram().FindStringSubmatch(text)
	if line == nil || !strings.Contains(text, openCodeMark) {
		return
	}
	program := value{raw: line[1]}.text()
	w.addServer(at, serverEntry{ours, program})
	for _, event := range hook.OpenCode.Events() {
		w.hooks = append(w.hooks, placed[wiredHook]{at, wiredHook{event: event, program: program}})
	}
	if text != endedLike(text, o.plugin(program)) {
		w.fault(fmt.Errorf("the plugin %s is from another version, or was changed", at.file), "run `"+setupCommand(hook.OpenCode, o.User)+"`")
	}
}
