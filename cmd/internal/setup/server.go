package setup

import "slices"

// serverName is what the agents call ohmem's MCP server.
const serverName = "ohmem"

var serverKey = path{"mcpServers", serverName}

// serverArguments is a list that JSON, TOML and JavaScript all read.
func (o Options) serverArguments() string {
	if o.User {
		return `["mcp", ` + quote(userFlag) + `]`
	}
	return `["mcp"]`
}

// server wires `ohmem mcp` in the form that Claude Code and Gemini share.
func (o Options) server(d *document) {
	switch server := o.jsonServer(d.get(serverKey)); {
	case server.owner == foreign:
	case o.Undo:
		d.remove(serverKey)
	case server.owner == absent:
		d.set(serverKey, `{"command":`+quote(o.program())+`,"args":`+o.serverArguments()+`}`)
	default:
		if server.program != o.program() {
			d.set(serverKey.and("command"), quote(o.program()))
		}
		if o.startsVaults(d.get(serverKey.and("args")).texts()) {
			d.set(serverKey.and("args"), o.serverArguments())
		}
	}
}

// startsVaults reports whether a server that is wired for the user would give every project a memory.
func (o Options) startsVaults(args []string) bool {
	return o.User && slices.Equal(args, []string{"mcp"})
}

// listed puts a text in a list, or with Undo takes it out.
func (o Options) listed(d *document, list path, text string) {
	if !o.Undo && !d.get(list).has(text) {
		d.push(list, quote(text))
	}
	for _, entry := range slices.Backward(d.get(list).members()) {
		if o.Undo && entry.text() == text {
			d.remove(list.and(entry.name))
		}
	}
}
