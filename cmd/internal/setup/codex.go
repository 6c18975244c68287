package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ohmem/cmd/internal/hook"
)

func codex(o Options) (Result, error) {
	dir := filepath.Join(o.Project.Checkout, ".codex")
	return wire(o, []string{"Start Codex again, trust the project, and approve the new hook with /hooks."},
		editJSON(filepath.Join(dir, "hooks.json"), func(d *document) { o.hook(d, hook.Codex, "index") }),
		edit{filepath.Join(dir, "config.toml"), o.codexServer})
}

var (
	// codexTable matches the server's table and its subtables, up to their last setting, with the blank line before.
	codexTable   = regexp.MustCompile(`(?m)(^\r?\n)?^[ \t]*\[mcp_servers\.ohmem(\.[^\]\n]+)?\].*(\n|\z)(([ \t]*(#.*)?\r?\n)*[ \t]*[^\[#\s].*(\n|\z))*`)
	codexCommand = regexp.MustCompile(`(?m)^([ \t]*command[ \t]*=[ \t]*)("(?:[^"\\]|\\.)*"|'[^']*')`)
)

// codexServer edits the text, and then proves by parsing that nothing but the server has changed.
func (o Options) codexServer(old string) (string, error) {
	others, server, err := parseCodex(old)
	if err != nil {
		return "", err
	}
	text := old
	switch command, _ := server["command"].(string); {
	case o.Undo:
		text = codexTable.ReplaceAllString(old, "")
	case server == nil:
		text += o.newCodexTable(old)
	case o.stale(command):
		text = codexTable.ReplaceAllStringFunc(old, func(table string) string {
			return codexCommand.ReplaceAllString(table, "${1}"+strings.ReplaceAll(quote(o.program()), "$", "$$"))
		})
	}
	othersNow, server, err := parseCodex(text)
	if err != nil || !reflect.DeepEqual(others, othersNow) || o.Undo != (server == nil) {
		return "", errors.New("mcp_servers is not written as one [mcp_servers.NAME] table for each server")
	}
	return text, nil
}

// newCodexTable names the home, since Codex hands a server only a few variables unasked.
func (o Options) newCodexTable(after string) string {
	table := "[mcp_servers.ohmem]\ncommand = " + quote(o.program()) + "\nargs = [\"mcp\"]\nenv_vars = [\"OHARNESS_HOME\"]\n"
	if after != "" {
		table = "\n" + table
	}
	if after != "" && !strings.HasSuffix(after, "\n") {
		table = "\n" + table
	}
	if strings.Contains(after, "\r\n") {
		return strings.ReplaceAll(table, "\n", "\r\n")
	}
	return table
}

// parseCodex splits a config into ohmem's server and all the rest.
func parseCodex(text string) (others, server map[string]any, err error) {
	others = map[string]any{}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &others)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	servers, _ := others["mcp_servers"].(map[string]any)
	server, _ = servers[serverName].(map[string]any)
	delete(servers, serverName)
	if len(servers) == 0 {
		delete(others, "mcp_servers")
	}
	return others, server, err
}
