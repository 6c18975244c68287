// Package setup wires ohmem into other programs by editing their settings files. It changes only
// its own entries, byte for byte leaving the rest, and runs none of those programs.
package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"ohmem/cmd/internal/settings"
)

// A Target is a program that ohmem can be wired into.
type Target string

// The targets.
const (
	ClaudeCode Target = "claude-code"
	Codex      Target = "codex"
	Gemini     Target = "gemini"
	Systemd    Target = "systemd"
)

// ErrTarget means that the name is none of the targets.
var ErrTarget = errors.New("the targets are claude-code, codex, gemini and systemd")

// Options say what to wire.
type Options struct {
	Project    *settings.Project // not needed for Systemd
	Executable string            // the absolute path of ohmem, as os.Executable gives it
	Undo       bool
}

// An Action is what happened to a file.
type Action string

// The actions.
const (
	Created Action = "created"
	Updated Action = "updated"
	Removed Action = "removed"
)

// A Change is one file that was changed.
type Change struct {
	Path   string
	Action Action
	Diff   string // unified, without context lines, which might show the user's secrets; empty for a link
}

// A Result says what Run did.
type Result struct {
	Changes []Change // empty if all was as wanted already
	Advice  []string // what the user still has to do, as sentences
	// Import is the folder of notes that Claude Code kept for this project until this run pointed it
	// at the vault. It is empty if there are none, and on later runs.
	Import string
}

// Run wires ohmem into a target, or with Undo takes it out. If a file cannot be understood, none is changed.
func Run(target Target, o Options) (Result, error) {
	switch Target(strings.ToLower(string(target))) {
	case ClaudeCode:
		return claudeCode(o)
	case Codex:
		return codex(o)
	case Gemini:
		return gemini(o)
	case Systemd:
		return systemd(o)
	}
	return Result{}, fmt.Errorf("cannot set up %q: %w", target, ErrTarget)
}

// program is how an agent should call ohmem: by name if that finds this very file, since the
// project's settings may be shared with other machines.
func (o Options) program() string {
	found, _ := exec.LookPath("ohmem")
	onPath, _ := os.Stat(found)
	if self, err := os.Stat(o.Executable); err == nil && os.SameFile(self, onPath) {
		return "ohmem"
	}
	return o.Executable
}
