package setup

import (
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/shell"
)

// userFlag tells `ohmem hook` and `ohmem mcp` that they are wired for every project.
const userFlag = "--user"

// hookArguments are the same for the user as for a project wherever the agent runs equal commands once.
// Codex runs both, so there the user's hook must be able to give way.
func (o Options) hookArguments(agent hook.Agent) string {
	if o.User && agent == hook.Codex {
		return "hook codex " + userFlag
	}
	return "hook " + string(agent)
}

// hooks wires `ohmem hook AGENT` to the agent's events, in the form that Claude Code, Codex and Gemini share.
func (o Options) hooks(d *document, agent hook.Agent) {
	command := shell.Quote(o.program()) + " " + o.hookArguments(agent)
	for _, event := range agent.Events() {
		found := o.findHooks(d, agent, event)
		switch {
		case o.Undo:
		case len(found) == 0:
			d.push(path{"hooks", string(event)}, `{"hooks":[{"type":"command","command":`+quote(command)+`}]}`)
		default:
			if first := found[0].at.and("command"); d.get(first).text() != command {
				d.set(first, quote(command))
			}
			found = found[1:]
		}
		for _, h := range slices.Backward(found) { // a removal renumbers those after it
			d.remove(h.at)
		}
	}
}

// A wiredHook is a hook that runs ohmem and nothing else.
type wiredHook struct {
	at       path // hooks, the event, the group's index, hooks, and its index there
	event    hook.EventName
	name     string // the user may have given it one
	command  string
	program  string
	outdated bool // it runs `ohmem index`, as earlier versions wired
}

var (
	ourCommand = lazy.Regexp(`(?s)^(.+) (?:hook (\S+)(?: --user)?|index(?: --hook gemini)?)$`)
	// anyOhmem matches a shell word that names a program called ohmem.
	anyOhmem = lazy.Regexp(`^(([^\s';&|]*/)?ohmem|'([^']|'\\'')*/ohmem')$`)
)

func (o Options) findHooks(d *document, agent hook.Agent, event hook.EventName) (found []wiredHook) {
	groups := path{"hooks", string(event)}
	for _, group := range d.get(groups).members() {
		for _, entry := range group.member("hooks").members() {
			command := entry.member("command").text()
			words := ourCommand().FindStringSubmatch(strings.TrimSpace(command))
			if words == nil || words[2] != "" && words[2] != string(agent) {
				continue
			}
			if program := words[1]; anyOhmem().MatchString(program) || program == shell.Quote(o.Executable) {
				found = append(found, wiredHook{
					at: groups.and(group.name, "hooks", entry.name), event: event, name: entry.member("name").text(),
					command: command, program: shell.Unquote(program), outdated: words[2] == "",
				})
			}
		}
	}
	return found
}
