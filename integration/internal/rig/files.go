package rig

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Notes maps slash-separated relative paths to the files' bytes.
type Notes map[string]string

// Write saves a file in place, making its folders. The writer is a new process that has read
// nothing, so the save is never a stale one.
func (m *Machine) Write(name, text string) {
	m.t.Helper()
	cmd := m.Command("sh", "-ec", `[ -d "${1%/*}" ] || mkdir -p "${1%/*}"; exec cat >"$1"`, "sh", m.Path(name))
	cmd.Stdin = strings.NewReader(text)
	succeed(m.t, cmd)
}

// WriteAll copies notes in with one `cp -r`.
func (m *Machine) WriteAll(notes Notes) {
	m.t.Helper()
	succeed(m.t, m.Command("cp", "-r", notes.Dir(m.t)+"/.", m.Path("")))
}

// Remove deletes files or whole folders with `rm -r`.
func (m *Machine) Remove(names ...string) {
	m.t.Helper()
	m.Sh(`cd "$M"; exec rm -r -- "$@"`, names...)
}

// Read returns a file's bytes.
func (m *Machine) Read(name string) string {
	m.t.Helper()
	text, err := inTime(func() ([]byte, error) { return os.ReadFile(m.Path(name)) })
	Check(m.t, err)
	return string(text)
}

// Files returns every regular file in the memory directory, note or not.
func (m *Machine) Files() (files Notes) {
	m.t.Helper()
	Eventually(m.t, func() (err error) { // a file may go between the listing and the read
		files, err = inTime(func() (Notes, error) { return ReadTree(m.Path("")) })
		return err
	})
	return files
}

// Want ends the test unless the memory directory holds exactly these files.
func (m *Machine) Want(files Notes) {
	m.t.Helper()
	Check(m.t, m.Files().differ(m.Name, files))
}

// Await waits until the memory directory holds exactly these files.
func (m *Machine) Await(files Notes) {
	m.t.Helper()
	Eventually(m.t, func() error { return m.Files().differ(m.Name, files) })
}

// Backups returns the backups of all the machine's vaults.
func (m *Machine) Backups() Notes {
	m.t.Helper()
	files, err := ReadTree(filepath.Join(m.Home, "memory-backups"))
	if !os.IsNotExist(err) {
		Check(m.t, err)
	}
	return files
}

// ReadTree returns the regular files below dir.
func ReadTree(dir string) (Notes, error) {
	files := Notes{}
	return files, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir+"/")] = string(text)
		return err
	})
}

// Mention reports whether any file has phrase in its name or its text.
func (n Notes) Mention(phrase string) bool {
	for name, text := range n {
		if strings.Contains(name, phrase) || strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// Names returns the paths in order.
func (n Notes) Names() []string { return slices.Sorted(maps.Keys(n)) }

func (n Notes) differ(where string, want Notes) error {
	var lines []string
	for name, text := range n {
		if wanted, ok := want[name]; !ok {
			lines = append(lines, fmt.Sprintf("%q should not be there, and holds %.200q", name, text))
		} else if text != wanted {
			from := max(0, sharedPrefix(text, wanted)-80)
			lines = append(lines, fmt.Sprintf("from byte %d, %q holds %.200q, want %.200q", from, name, text[from:], wanted[from:]))
		}
	}
	for name := range want {
		if _, ok := n[name]; !ok {
			lines = append(lines, fmt.Sprintf("%q is missing", name))
		}
	}
	if slices.Sort(lines); len(lines) > 0 {
		return fmt.Errorf("%d files differ on %s:\n%s", len(lines), where, strings.Join(lines[:min(len(lines), 10)], "\n"))
	}
	return nil
}

func sharedPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
