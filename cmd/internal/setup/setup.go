// Package setup wires ohmem into other programs by editing their settings files, and checks that wiring. It
// changes only its own entries, byte for byte leaving the rest, and runs none of those programs.
package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/settings"
)

// A Target is a program that ohmem can be wired into.
type Target string

// The targets.
const (
	ClaudeCode Target = "claude-code"
	Codex      Target = "codex"
	Gemini     Target = "gemini"
	OpenCode   Target = "opencode"
	Systemd    Target = "systemd"
)

// ErrTarget means that the name is none of the targets.
var ErrTarget = errors.New("the targets are claude-code, codex, gemini, opencode and systemd")

// Options say what to wire.
type Options struct {
	Project    *settings.Project // not needed for Systemd, nor with User
	Executable string            // the absolute path of ohmem, as os.Executable gives it
	Undo       bool
	User       bool // wire the agent in the user's own settings, for every project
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
	Diff   string // the lines, or in JSON the values, that were taken out and put in; empty for a link
}

// A Result says what Run did.
type Result struct {
	Changes []Change // empty if all was as wanted already
	Advice  []string // what was allowed, and what the user should know, as sentences
	// Problems are what still keeps the agent from the memory, each with its next step as a hint.
	Problems []error
	// Import is the folder of notes that Claude Code kept for this project until this run pointed it
	// at the vault. It is empty if there are none, and on later runs.
	Import string
}

// Run wires ohmem into a target, or with Undo takes it out. If a file cannot be understood, none is changed.
func Run(target Target, o Options) (Result, error) {
	name := strings.ToLower(string(target))
	if Target(name) == Systemd {
		return systemd(o)
	}
	a, known := findAgent(hook.Agent(name))
	if !known {
		return Result{}, fmt.Errorf("cannot set up %q: %w", target, ErrTarget)
	}
	if _, err := os.UserHomeDir(); err != nil && o.User {
		return Result{}, fmt.Errorf("cannot find %s's settings: %w", a.title, err)
	}
	r, err := a.wire(o)
	if err != nil {
		return r, err
	}
	w := a.inspect(o)
	if o.Undo {
		r.Problems = append(r.Problems, a.leftByUndo(o, w)...)
		return r, nil
	}
	r.Problems = append(r.Problems, a.problems(w)...)
	if len(r.Changes) > 0 && a.toolProblem(w) == nil {
		r.Advice = append([]string{o.allowed(a)}, r.Advice...)
	}
	return r, nil
}

// allowed words what an agent may now do.
func (o Options) allowed(a agent) string {
	where := "in this project"
	if o.User {
		where = "in every project that has a memory"
	}
	return fmt.Sprintf("%s may now start the ohmem server and use %s without asking, to read, change and delete notes %s. `%s --undo` removes that permission.",
		a.title, a.tools, where, setupCommand(a.name, o.User))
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
