package setup

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/shell"
)

// serverName is what the agents call ohmem's MCP server.
const serverName = "ohmem"

// server wires `ohmem mcp` in the form that Claude Code and Gemini share.
func (o Options) server(d *document) {
	entry := path{"mcpServers", serverName}
	switch command := d.get(entry.and("command")); {
	case o.Undo:
		d.remove(entry)
	case !d.get(entry).exists():
		d.set(entry, `{"command":`+quote(o.program())+`,"args":["mcp"]}`)
	case o.stale(command.text()):
		d.set(entry.and("command"), quote(o.program()))
	}
}

// stale reports whether a program is an ohmem other than the one to call. A wrapper of the user's is not.
func (o Options) stale(program string) bool {
	return program != o.program() && (filepath.Base(program) == "ohmem" || program == o.Executable)
}

// hook wires `ohmem hook AGENT` to the agent's prompts, in the form that all three agents share. It takes
// the place of `ohmem FORMER`, which earlier versions wired.
func (o Options) hook(d *document, agent hook.Agent, former string) {
	groups, args := path{"hooks", string(agent.PromptEvent())}, "hook "+string(agent)
	command := shell.Quote(o.program()) + " " + args
	found := o.findHooks(d, groups, args, former)
	switch {
	case o.Undo:
	case len(found) == 0:
		d.push(groups, `{"hooks":[{"type":"command","command":`+quote(command)+`}]}`)
	default:
		if first := found[0].and("command"); d.get(first).text() != command {
			d.set(first, quote(command))
		}
		found = found[1:]
	}
	for _, at := range slices.Backward(found) { // a removal renumbers those after it
		d.remove(at)
	}
}

// anyOhmem matches a shell word that names a program called ohmem.
var anyOhmem = regexp.MustCompile(`^(([^\s';&|]*/)?ohmem|'([^']|'\\'')*/ohmem')$`)

// findHooks returns the hooks that run ohmem with one of the lists of arguments, and nothing else.
func (o Options) findHooks(d *document, groups path, argLists ...string) (found []path) {
	for _, group := range d.get(groups).members() {
		list := groups.and(group.name, "hooks")
		for _, entry := range d.get(list).members() {
			command := entry.member("command").text()
			if slices.ContainsFunc(argLists, func(args string) bool { return o.runs(command, args) }) {
				found = append(found, list.and(entry.name))
			}
		}
	}
	return found
}

func (o Options) runs(command, args string) bool {
	program, ok := strings.CutSuffix(command, " "+args)
	return ok && (anyOhmem.MatchString(program) || program == shell.Quote(o.Executable))
}
