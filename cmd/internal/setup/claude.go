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
		return claudeCodeForUser(o)
	}
	var former string
	var server value
	advice := []string{
		"Claude Code now keeps its own memory in these notes, and may edit their files without asking.",
		"Start Claude Code again.",
		"Keep .claude/settings.local.json out of git: it names a folder on this machine.",
	}
	r, err := wire(o, advice,
		o.editClaudeServer(filepath.Join(o.Project.Checkout, ".mcp.json"), &server),
		editJSON(localSettings(o.Project.Checkout), func(d *document) {
			former = o.redirectMemory(d)
			o.hooks(d, hook.ClaudeCode)
			o.allow(d, claudeAllowed, claudeTool, cmp.Or(o.overridingServer(), server))
			o.allow(d, claudeApproved, serverName, server)
		}))
	if err != nil {
		return r, err
	}
	if hasNotes(former) {
		r.Import = former
	}
	return o.shareWithWorktrees(r, server), nil
}

func claudeCodeForUser(o Options) (Result, error) {
	var server value
	return wire(o, []string{"Start Claude Code again."},
		o.editClaudeServer(claudeState(), &server),
		editJSON(claudeUserSettings(), func(d *document) {
			o.hooks(d, hook.ClaudeCode)
			o.allow(d, claudeAllowed, claudeTool, server)
		}))
}

// editClaudeServer hands the entry to the edits after it, since Claude Code keeps its permissions in another file.
func (o Options) editClaudeServer(file string, server *value) edit {
	return editJSON(file, func(d *document) {
		before := d.get(serverKey)
		o.server(d)
		*server = cmp.Or(d.get(serverKey), before)
	})
}

// allow lists a permission for a server of ours. Undo takes it back from any server, since it may have been
// given before the entry became foreign.
func (o Options) allow(d *document, list path, text string, server value) {
	if o.Undo || o.jsonServer(server).owner == ours {
		o.listed(d, list, text)
	}
}

// claudeProject is where Claude Code's state has the settings for all the checkouts of one repository.
func (o Options) claudeProject() path {
	return path{"projects", cmp.Or(o.Project.GitTop(), o.Project.Checkout)}
}

func (o Options) repositoryServer() path { return o.claudeProject().and(serverKey...) }

// overridingServer is the entry, if any, that Claude Code starts instead of the one in .mcp.json.
func (o Options) overridingServer() value {
	text, _ := read(claudeState())
	return (&document{text: text}).get(o.repositoryServer())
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
		r.Problems = append(r.Problems, hint.With(fmt.Errorf("cannot update the ohmem server for git worktrees: %w", err), "fix that, and run this again"))
	}
	return r
}

func (o Options) copyServer(d *document, server value) {
	at := o.repositoryServer()
	switch there := d.get(at); {
	case there.exists() && !o.isCopy(there, server):
	case o.Undo:
		d.remove(at)
	case o.jsonServer(server).owner == ours && !there.equals(server):
		d.set(at, server.raw)
	}
}

// isCopy reports whether replacing one server by another loses nothing that the user has added to it.
func (o Options) isCopy(copied, server value) bool {
	return o.jsonServer(copied).owner == ours && !slices.ContainsFunc(copied.members(), func(m value) bool {
		plain := m.name == "command" || m.name == "args" && slices.Equal(m.texts(), []string{"mcp"})
		return !plain && !m.equals(server.member(m.name))
	})
}
