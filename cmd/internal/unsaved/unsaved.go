// Package unsaved keeps text that was typed in the page and not yet saved. It owns the folder
// "unsaved" of a vault's state directory, which has one file for each form that was typed in.
package unsaved

import (
	"crypto/rand"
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

	Form      string `json:"form"`                // differs each time that an editor is shown, so that no tab replaces another's text
	Continues string `json:"continues,omitempty"` // the draft that the form opened with, as it was then
}

// Editor is the same for two origins that edit one revision of one subject.
func (o Origin) Editor() string {
	return digest(o.Subject) + "-" + digest(plugin.Target{Page: o.Action.Name, Params: o.Action.Params}.Ref())
}

// ID names the draft of a form.
func (o Origin) ID() string { return o.Editor() + "-" + digest(o.Form) }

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

// Continued returns the origin of a new form that opens with the draft, and takes its place.
func (d Draft) Continued() Origin {
	d.Form, d.Continues = rand.Text(), d.state()
	return d.Origin
}

func (d Draft) state() string { return d.ID() + "-" + digest(d.Text) }

type file struct {
	Version int `json:"version"`
	Draft
}

// A Folder holds a vault's drafts. It is made when the first one is kept.
type Folder string

// In returns the folder of a vault's state directory.
func In(state string) Folder { return Folder(filepath.Join(state, "unsaved")) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Keep replaces the draft that has the same ID, and the one that it continues.
func (f Folder) Keep(d Draft) error {
	body, err := json.Marshal(file{version, d})
	if err != nil {
		return err
	}
	if err := os.Mkdir(string(f), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// The temporary file is made here so that Forget finds one that a crash has left.
	if err := renameio.WriteFile(f.path(d.ID()+".json"), body, 0o600, renameio.WithTempDir(string(f)), renameio.IgnoreUmask()); err != nil {
		return err
	}
	return f.removeContinued(d.Origin)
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

func (f Folder) read(name string) (Draft, bool) {
	var stored file
	body, err := os.ReadFile(f.path(name))
	ok := err == nil && json.Unmarshal(body, &stored) == nil && stored.Version == version && name == stored.ID()+".json"
	return stored.Draft, ok
}

// Remove removes the draft that has the same ID as an origin, and the one that it continues.
func (f Folder) Remove(o Origin) error { return errors.Join(f.remove(o.ID()), f.removeContinued(o)) }

// removeContinued leaves a draft that has changed since, because its own tab is still open.
func (f Folder) removeContinued(o Origin) error {
	id := o.Continues[:max(0, strings.LastIndexByte(o.Continues, '-'))]
	if d, ok := f.read(id + ".json"); ok && d.state() == o.Continues {
		return f.remove(id)
	}
	return nil
}

func (f Folder) remove(id string) error { return unlessMissing(os.Remove(f.path(id + ".json"))) }

// Forget removes every draft of a subject. It goes by the files' names, so it also removes those that
// cannot be read.
func Forget(state, subject string) error {
	f := In(state)
	entries, err := os.ReadDir(string(f))
	err = unlessMissing(err)
	for _, entry := range entries {
		if strings.HasPrefix(strings.TrimPrefix(entry.Name(), "."), digest(subject)+"-") {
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
