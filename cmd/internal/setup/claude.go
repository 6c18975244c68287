package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/hook"
	"ohmem/sync/hint"
)

const (
	claudeTool      = "mcp__ohmem__memory"
	claudeStateName = ".claude.json"
)

var (
	claudeAllowed  = path{"permissions", "allow"}
	claudeApproved = path{"enabledMcpjsonServers"}
)

func claudeUserSettings() string {
	return filepath.Join(userFolder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
}

// claudeState is the file that has the user's servers, both those for all projects and those for one.
func claudeState() string { return filepath.Join(userFolder("CLAUDE_CONFIG_DIR"), claudeStateName) }

// claudeCode uses the local settings, since the memory directory's path is this machine's.
func claudeCode(o Options) (Result, error) {
	if o.User {
		return wire(o, []string{"Start Claude Code again."}, editJSON(claudeUserSettings(), o.claudeSettings), editJSON(claudeState(), o.server))
	}
	var former string
	var server value
	advice := []string{
		"Its own memory is now these notes, whose files it may edit without asking.",
		"Start Claude Code again.",
		"Keep .claude/settings.local.json out of git: it names a folder on this machine.",
	}
	r, err := wire(o, advice,
		editJSON(filepath.Join(o.Project.Checkout, ".mcp.json"), func(d *document) {
			server = d.get(serverKey)
			o.server(d)
			server = cmp.Or(d.get(serverKey), server)
		}),
		editJSON(filepath.Join(o.Project.Checkout, ".claude", "settings.local.json"), func(d *document) {
			former = o.redirectMemory(d)
			o.claudeSettings(d)
			// The file may have come with the repository, so another program stays for the user to approve.
			if o.Undo || o.isOhmem(server.member("command").text()) {
				o.listed(d, claudeApproved, serverName)
			}
		}))
	if err != nil {
		return r, err
	}
	if hasNotes(former) {
		r.Import = former
	}
	return o.shareWithWorktrees(r, server), nil
}

func (o Options) claudeSettings(d *document) {
	o.hooks(d, hook.ClaudeCode)
	o.listed(d, claudeAllowed, claudeTool)
}

// repositoryServer is where Claude Code's state has a server for all the checkouts of one repository.
func (o Options) repositoryServer() path {
	return path{"projects", o.Project.GitTop()}.and(serverKey...)
}

// shareWithWorktrees copies the project's server to where a worktree finds it without an .mcp.json.
// The local settings need no copy, since Claude Code reads those of the main checkout. That checkout
// works without this, so a failure is only a problem to report.
func (o Options) shareWithWorktrees(r Result, server value) Result {
	if !o.Project.InGit() || o.Project.Checkout != o.Project.GitTop() {
		return r
	}
	shared, err := apply(o, nil, editJSON(claudeState(), func(d *document) { o.copyServer(d, server) }))
	r.Changes = append(r.Changes, shared.Changes...)
	if err != nil {
		r.Problems = append(r.Problems, hint.With(fmt.Errorf("the server for git worktrees was left as it is: %w", err), "fix that, and run this again"))
	}
	return r
}

func (o Options) copyServer(d *document, server value) {
	at := o.repositoryServer()
	switch there := d.get(at); {
	case there.exists() && !o.isCopy(there, server):
	case o.Undo || !o.isOhmem(server.member("command").text()):
		d.remove(at)
	case !there.equals(server):
		d.set(at, server.raw)
	}
}

// isCopy reports whether replacing one server by another loses nothing that the user has added to it.
func (o Options) isCopy(copied, server value) bool {
	return o.isOhmem(copied.member("command").text()) && !slices.ContainsFunc(copied.members(), func(m value) bool {
		plain := m.name == "command" || m.name == "args" && slices.Equal(m.texts(), []string{"mcp"})
		return !plain && !m.equals(server.member(m.name))
	})
}
