package setup

import (
	"path/filepath"
	"regexp"
	"strings"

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

// hook wires `ohmem ARGS` to an event, in the form that all three agents share.
func (o Options) hook(d *document, event, args string) {
	groups := path{"hooks", event}
	command := shell.Quote(o.program()) + " " + args
	at, old := o.findHook(d, groups, args)
	switch {
	case o.Undo:
		for ; at != nil && d.err == nil; at, _ = o.findHook(d, groups, args) {
			d.remove(at)
		}
	case at == nil:
		d.push(groups, `{"hooks":[{"type":"command","command":`+quote(command)+`}]}`)
	case old != command:
		d.set(at.and("command"), quote(command))
	}
}

// anyOhmem matches a shell word that names a program called ohmem.
var anyOhmem = regexp.MustCompile(`^(([^\s';&|]*/)?ohmem|'([^']|'\\'')*/ohmem')$`)

func (o Options) findHook(d *document, groups path, args string) (at path, command string) {
	for _, group := range d.get(groups).members() {
		list := groups.and(group.name, "hooks")
		for _, hook := range d.get(list).members() {
			command := hook.member("command").text()
			if program, ok := strings.CutSuffix(command, " "+args); ok && (anyOhmem.MatchString(program) || program == shell.Quote(o.Executable)) {
				return list.and(hook.name), command
			}
		}
	}
	return nil, ""
}
