package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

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
		before[i], err = read(e.path)
		if err == nil {
			after[i], err = e.change(before[i])
		}
		if err == nil && before[i] != after[i] {
			err = checkLinks(e.path)
		}
		if err != nil {
			return Result{}, hint.With(fmt.Errorf("%s: %w", e.path, err), "nothing was changed; fix that file and run this again")
		}
	}
	var r Result
	for i, e := range edits {
		if before[i] == after[i] {
			continue
		}
		action, err := write(e.path, after[i])
		if err != nil {
			return r, hint.With(fmt.Errorf("cannot change %s: %w", e.path, err), "make it writable, or leave the agent's sandbox, and run this again")
		}
		r.Changes = append(r.Changes, Change{e.path, action, diff(e.path, before[i], after[i])})
	}
	if !o.Undo && len(r.Changes) > 0 {
		r.Advice = advice
	}
	return r, nil
}

// checkLinks refuses a link that leads nowhere. Writing would replace it, and one that came with a
// repository must not choose where a new file is made.
func checkLinks(path string) error {
	for _, step := range paths.Upward(path, "") {
		target, _ := os.Readlink(step)
		if _, err := os.Stat(step); err != nil && target != "" {
			return fmt.Errorf("the link %s leads to %s, which does not exist", step, target)
		}
	}
	return nil
}

const maxFileSize = 64 << 20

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
		if dir := filepath.Dir(path); !strings.HasPrefix(filepath.Base(path), ".") {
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
	mode := fs.FileMode(0o644)
	if filepath.Base(path) == claudeStateName { // Claude Code goes on to keep the account in it
		mode = 0o600
	}
	return action, renameio.WriteFile(target, []byte(text), mode, renameio.WithTempDir(filepath.Dir(target)))
}
