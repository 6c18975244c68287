// Package backup keeps deleted notes and losing versions as plain Markdown, readable without ohmem:
// each note is a folder, and each copy in it is named TIME-REVISION.md.
package backup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"ohmem/sync/internal/note"
)

const (
	stamp      = "20060102T150405Z"
	formatFile = ".format"
	format     = "1\n"
)

// A Folder is the path of one vault's backups.
type Folder string

// A Copy is one backup.
type Copy struct {
	Name     note.Name
	Revision note.ID
	File     string
	Time     time.Time
	Size     int64
}

// Keep copies text under the revision that its file was at, unless that very copy is there already.
// One that a crash cut short, or that had other text, neither counts nor is overwritten.
func (f Folder) Keep(name note.Name, id note.ID, body []byte, now time.Time) error {
	copies, err := f.Of(name)
	if err != nil || slices.ContainsFunc(copies, func(c Copy) bool { return c.Revision == id && c.holds(body) }) {
		return err
	}
	if err := os.MkdirAll(f.path(name), 0o700); err != nil {
		return err
	}
	if _, err := os.Stat(f.path(formatFile)); err != nil {
		if err := renameio.WriteFile(f.path(formatFile), []byte(format), 0o600, renameio.WithTempDir(string(f))); err != nil {
			return err
		}
	}
	for ; ; now = now.Add(time.Second) {
		err := create(filepath.Join(f.path(name), now.UTC().Format(stamp)+"-"+id.String()+".md"), body)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// create uses no temporary file, which a crash could leave where forgetting a note would not look.
func create(file string, body []byte) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(body)
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return nil
}

func (c Copy) holds(body []byte) bool {
	text, err := os.ReadFile(c.File)
	return err == nil && bytes.Equal(text, body)
}

// Of lists the copies of one note.
func (f Folder) Of(name note.Name) ([]Copy, error) {
	entries, err := os.ReadDir(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var copies []Copy
	for _, entry := range entries {
		if c, ok := f.parse(name, entry); ok {
			copies = append(copies, c)
		}
	}
	return copies, err
}

// All lists every copy, newest first.
func (f Folder) All() ([]Copy, error) {
	var copies []Copy
	err := filepath.WalkDir(string(f), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(string(f), filepath.Dir(file))
		if c, ok := f.parse(note.Name(name), entry); ok {
			copies = append(copies, c)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	slices.SortStableFunc(copies, func(a, b Copy) int { return b.Time.Compare(a.Time) })
	return copies, err
}

// Remove removes a copy, and the folders that it leaves empty.
func (f Folder) Remove(c Copy) error {
	err := os.Remove(c.File)
	for name := string(c.Name); name != "." && os.Remove(f.path(note.Name(name))) == nil; {
		name = filepath.Dir(name)
	}
	return err
}

func (f Folder) path(name note.Name) string { return filepath.Join(string(f), string(name)) }

func (f Folder) parse(name note.Name, entry fs.DirEntry) (Copy, bool) {
	c := Copy{Name: name, File: filepath.Join(f.path(name), entry.Name())}
	stem, markdown := strings.CutSuffix(entry.Name(), ".md")
	when, id, _ := strings.Cut(stem, "-")
	var err error
	if c.Time, err = time.Parse(stamp, when); !markdown || err != nil || c.Revision.UnmarshalText([]byte(id)) != nil {
		return c, false
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return c, false
	}
	c.Size = info.Size()
	return c, true
}
