// Package setup wires ohmem into other programs by editing their settings files. It changes only
// its own entries, byte for byte leaving the rest, and runs none of those programs.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"

	"ohmem/cmd/internal/settings"
	"ohmem/internal/hint"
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

// An edit gives a file's new text from its old one. Empty text stands for no file.
type edit struct {
	path   string
	change func(text string) (string, error)
}

// apply works out every edit before it writes any.
func apply(o Options, advice []string, edits ...edit) (Result, error) {
	before, after := make([]string, len(edits)), make([]string, len(edits))
	for i, e := range edits {
		var err error
		if before[i], err = read(e.path); err == nil {
			after[i], err = e.change(before[i])
		}
		if err != nil {
			return Result{}, hint.With(fmt.Errorf("%s: %w", e.path, err), "nothing was changed; mend that file and run this again")
		}
	}
	var r Result
	for i, e := range edits {
		if before[i] == after[i] {
			continue
		}
		action, err := write(e.path, after[i])
		if err != nil {
			return r, err
		}
		diff, _ := udiff.ToUnified(e.path, e.path, before[i], udiff.Lines(before[i], after[i]), 0)
		r.Changes = append(r.Changes, Change{e.path, action, diff})
	}
	if !o.Undo && len(r.Changes) > 0 {
		r.Advice = advice
	}
	return r, nil
}

const maxFileSize = 4 << 20

func read(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return "", fmt.Errorf("not a regular file of at most %d MiB", maxFileSize>>20)
	}
	text, err := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("not UTF-8 text")
	}
	return string(text), err
}

// write keeps a file's mode, and a link to it from wherever the user keeps such files.
func write(path, text string) (Action, error) {
	target, err := filepath.EvalSymlinks(path)
	action := Updated
	if err != nil {
		target, action = path, Created
	}
	if link, _ := os.Readlink(path); text == "" && link == "" {
		if dir := filepath.Dir(path); filepath.Base(path) != ".mcp.json" {
			defer syscall.Rmdir(dir) //nolint:errcheck // the agent's folder stays if it holds anything else
		}
		return Removed, os.Remove(path)
	}
	if text == "" && strings.HasSuffix(path, ".json") {
		text = "{}\n"
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return action, err
	}
	return action, renameio.WriteFile(target, []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(target)))
}
