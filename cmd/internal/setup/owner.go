package setup

import (
	"fmt"
	"path/filepath"

	"ohmem/sync/hint"
)

// An owner says whose a server entry named ohmem is. Settings may come with a repository, so the name alone
// earns an entry no trust.
type owner int

const (
	absent  owner = iota
	ours          // it runs some ohmem
	foreign       // it runs anything else, be it the user's wrapper for ohmem
)

// A serverEntry is what an agent's settings have under the name ohmem.
type serverEntry struct {
	owner   owner
	program string
}

func (o Options) serverRunning(program string) serverEntry {
	if filepath.Base(program) == "ohmem" || program == o.Executable {
		return serverEntry{ours, program}
	}
	return serverEntry{foreign, program}
}

// jsonServer reads an entry in the form that Claude Code and Gemini share.
func (o Options) jsonServer(v value) serverEntry {
	if !v.exists() {
		return serverEntry{}
	}
	return o.serverRunning(v.member("command").text())
}

func (o Options) tomlServer(table *codexServer) serverEntry {
	if table == nil {
		return serverEntry{}
	}
	return o.serverRunning(table.Command)
}

func (a agent) foreignServer(at place) error {
	return hint.With(fmt.Errorf("the server named ohmem in %s does not run ohmem, so setup does not allow it", at.file),
		"rename or remove it and run `%s`; or, if it is your own wrapper, allow it in %s yourself", setupCommand(a.name, at.user), a.title)
}

// leftByUndo is silent about the user's settings after undoing a project's.
func (a agent) leftByUndo(o Options, w wiring) []error {
	if w.server.entry.owner != foreign || w.server.user != o.User {
		return nil
	}
	return []error{hint.With(fmt.Errorf("the server named ohmem in %s does not run ohmem, so it was not removed", w.server.file),
		"remove it yourself if you no longer want it")}
}
