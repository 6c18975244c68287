package setup

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/lazy"
)

func codexHome() string { return userFolder("CODEX_HOME", ".codex") }

func codex(o Options) (Result, error) {
	hooksIn := func(o Options, dir string) edit {
		return editJSON(filepath.Join(dir, "hooks.json"), func(d *document) { o.hooks(d, hook.Codex) })
	}
	advice := o.inWorktrees([]string{"Start Codex again."}, ".codex/config.toml")
	if o.User {
		return wire(o, advice, hooksIn(o, codexHome()), edit{filepath.Join(codexHome(), "config.toml"), o.codexServer})
	}
	// In a worktree, Codex takes the hooks from the main checkout and the rest from the worktree.
	main, own := filepath.Join(o.mainCheckout(), ".codex"), filepath.Join(o.Project.Checkout, ".codex")
	edits := []edit{hooksIn(o, main), {filepath.Join(own, "config.toml"), o.codexServer}}
	if o.Undo && own != main { // earlier versions wrote them there
		edits = append(edits, hooksIn(o, own))
	}
	return wire(o, advice, edits...)
}

// codexConfig is what ohmem uses of a config.toml.
type codexConfig struct {
	Servers struct {
		Ohmem *codexServer `toml:"ohmem"`
	} `toml:"mcp_servers"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]codexHookState
	}
	Features struct{ Hooks *bool }
}

type codexServer struct {
	Command  string
	Args     []string
	Enabled  *bool
	Approval string `toml:"default_tools_approval_mode"`
}

const codexApproval = "default_tools_approval_mode = \"approve\"\n"

var (
	// codexTable matches the server's table and its subtables, up to their last setting, with the blank line before.
	codexTable   = lazy.Regexp(`(?m)(^\r?\n)?^[ \t]*\[mcp_servers\.ohmem(\.[^\]\n]+)?\].*(\n|\z)(([ \t]*(#.*)?\r?\n)*[ \t]*[^\[#\s].*(\n|\z))*`)
	codexCommand = lazy.Regexp(`(?m)^([ \t]*command[ \t]*=[ \t]*)("(?:[^"\\]|\\.)*"|'[^']*')`)
	codexArgs    = lazy.Regexp(`(?m)^([ \t]*args[ \t]*=[ \t]*)\[[^\]]*\]`)
	codexHeader  = lazy.Regexp(`^\s*\[mcp_servers\.ohmem\]`)
)

// codexServer edits the text, and then proves by parsing that nothing but the server has changed.
func (o Options) codexServer(old string) (string, error) {
	others, config, err := parseCodex(old)
	if err != nil {
		return "", err
	}
	text, marked := strings.CutPrefix(old, byteOrderMark)
	switch server := config.Servers.Ohmem; {
	case o.tomlServer(server).owner == foreign:
		return old, nil
	case o.Undo:
		text = codexTable().ReplaceAllString(text, "")
	case server == nil:
		text += endedLike(old, gapAfter(text)+o.newCodexTable())
	default:
		text = codexTable().ReplaceAllStringFunc(text, func(table string) string { return o.updateCodexTable(table, *server) })
	}
	if marked {
		text = byteOrderMark + text
	}
	othersNow, config, err := parseCodex(text)
	if err != nil || !reflect.DeepEqual(others, othersNow) || o.Undo != (config.Servers.Ohmem == nil) {
		return "", errors.New("mcp_servers is not written as one [mcp_servers.NAME] table for each server")
	}
	return text, nil
}

// newCodexTable names the home, since Codex hands a server only a few variables unasked.
func (o Options) newCodexTable() string {
	return "[mcp_servers.ohmem]\ncommand = " + quote(o.program()) + "\nargs = " + o.serverArguments() +
		"\nenv_vars = [\"OHARNESS_HOME\"]\n" + codexApproval
}

// updateCodexTable keeps the user's own word on approval, and leaves subtables alone.
func (o Options) updateCodexTable(table string, server codexServer) string {
	if !codexHeader().MatchString(table) {
		return table
	}
	if server.Command != o.program() {
		table = codexCommand().ReplaceAllString(table, "${1}"+strings.ReplaceAll(quote(o.program()), "$", "$$"))
	}
	if o.startsVaults(server.Args) {
		table = codexArgs().ReplaceAllString(table, "${1}"+o.serverArguments())
	}
	switch {
	case server.Approval != "":
		return table
	case strings.HasSuffix(table, "\n"):
		return table + endedLike(table, codexApproval)
	}
	return table + endedLike(table, "\n"+codexApproval)
}

// gapAfter is what leaves an empty line after a text.
func gapAfter(text string) string {
	switch {
	case text == "":
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

// parseCodex also returns all of a config but ohmem's server, for comparing.
func parseCodex(text string) (others map[string]any, config codexConfig, err error) {
	others, plain := map[string]any{}, []byte(strings.TrimPrefix(text, byteOrderMark))
	err = cmp.Or(toml.Unmarshal(plain, &others), toml.Unmarshal(plain, &config))
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	servers, _ := others["mcp_servers"].(map[string]any)
	delete(servers, serverName)
	if len(servers) == 0 {
		delete(others, "mcp_servers")
	}
	return others, config, err
}
