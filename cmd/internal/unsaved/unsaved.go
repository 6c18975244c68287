// Package unsaved keeps text that was typed in the page and not yet saved. It owns the folder
// "unsaved" of a vault's state directory, which has one file for each subject and action.
package unsaved

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"ohmem/cmd/internal/plugin"
)

const version = 1

// An Origin is the editor in which a text was begun. Its actions name the revision that the text is
// based on. Saving it with those of a later editor would overwrite whatever has been written since.
type Origin struct {
	Subject string          `json:"subject"`
	View    plugin.Target   `json:"view"`
	Action  plugin.Action   `json:"action"`
	Others  []plugin.Action `json:"others,omitempty"`
}

// ID names the one draft that a subject has for an action.
func (o Origin) ID() string { return digest(o.Subject) + "-" + digest(o.Action.Name) }

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:12])
}

// A Draft is a text that has not been saved.
type Draft struct {
	Origin
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

type file struct {
	Version int `json:"version"`
	Draft
}

// A Folder holds a vault's drafts. It is made when the first one is kept.
type Folder string

// In returns the folder of a vault's state directory.
func In(state string) Folder { return Folder(filepath.Join(state, "unsaved")) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Keep replaces the draft that has the same ID.
func (f Folder) Keep(d Draft) error {
	body, err := json.Marshal(file{version, d})
	if err != nil {
		return err
	}
	if err := os.Mkdir(string(f), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// The temporary file is made here so that Forget finds one that a crash has left.
	return renameio.WriteFile(f.path(d.ID()+".json"), body, 0o600, renameio.WithTempDir(string(f)), renameio.IgnoreUmask())
}

// Drafts returns the drafts, newest first. A file that is damaged, or of another version, is left alone.
func (f Folder) Drafts() []Draft {
	entries, _ := os.ReadDir(string(f)) // if it cannot be read, Keep fails too and says why
	var drafts []Draft
	for _, entry := range entries {
		if d, ok := f.read(entry.Name()); ok {
			drafts = append(drafts, d)
		}
	}
	slices.SortStableFunc(drafts, func(a, b Draft) int { return b.Time.Compare(a.Time) })
	return drafts
}

// Find returns the draft that has the same ID as an origin.
func (f Folder) Find(o Origin) (Draft, bool) { return f.read(o.ID() + ".json") }

func (f Folder) read(name string) (Draft, bool) {
	var stored file
	body, err := os.ReadFile(f.path(name))
	ok := err == nil && json.Unmarshal(body, &stored) == nil && stored.Version == version && name == stored.ID()+".json"
	return stored.Draft, ok
}

// Remove removes the draft that has the same ID as an origin, if there is one.
func (f Folder) Remove(o Origin) error { return unlessMissing(os.Remove(f.path(o.ID() + ".json"))) }

// Forget removes every draft of a subject. It goes by the files' names, so it also removes those that
// cannot be read.
func Forget(state, subject string) error {
	f := In(state)
	entries, err := os.ReadDir(string(f))
	err = unlessMissing(err)
	for _, entry := range entries {
		if strings.Contains(entry.Name(), digest(subject)+"-") {
			err = errors.Join(err, unlessMissing(os.Remove(f.path(entry.Name()))))
		}
	}
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
