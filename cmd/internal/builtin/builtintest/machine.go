// Package builtintest gives tests real vaults behind a host of the built-in plugins.
package builtintest

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	gosync "sync"
	"testing"
	"testing/fstest"
	"time"

	"ohmem/cmd/internal/builtin"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// A Machine is an unmounted vault with its own home, which syncs when told to.
type Machine struct {
	Vault  *sync.Vault
	Host   *plugin.Host
	Client *plugin.Client
	Dir    string // the memory directory

	t    testing.TB
	home *settings.Home

	mu       gosync.Mutex
	settings sync.Settings
}

// Pair returns the machines "laptop" and "desktop", which share a folder store.
func Pair(t testing.TB) (laptop, desktop *Machine) {
	remote := sync.Remote{URL: "file://" + filepath.Join(t.TempDir(), "store"), User: "ada"}
	_, err := sync.Prepare(remote)
	check(t, err)
	return open(t, "laptop", remote), open(t, "desktop", remote)
}

func open(t testing.TB, name string, remote sync.Remote) *Machine {
	root := t.TempDir()
	m := &Machine{
		Dir: filepath.Join(root, "memory"), t: t, home: &settings.Home{Dir: root},
		settings: sync.Settings{Remote: remote, Project: "project"},
	}
	var err error
	m.Vault, err = sync.Open(sync.Options{
		Dir: m.Dir, State: t.TempDir(), Backups: filepath.Join(root, "backups"), Machine: name, Log: slog.New(slog.DiscardHandler),
		Authorship: func(string, time.Time) (author, branch string) { return "Ada", "main" },
		Settings:   func() (sync.Settings, error) { return m.set(func(*sync.Settings) {}), nil },
		SetPin:     func(pin sync.Pin) error { m.set(func(s *sync.Settings) { s.Pin = pin }); return nil },
	})
	check(t, err)
	t.Cleanup(func() { check(t, m.Vault.Close()) })
	m.Host = plugin.NewHost(builtin.Plugins(&ops.Memory{Vault: m.Vault, Site: m, State: root}), func(id string) (bool, error) {
		plugins, err := m.home.Plugins()
		return plugins.Enabled(id), err
	})
	m.Client = plugin.NewClient(m)
	return m
}

func (m *Machine) set(change func(*sync.Settings)) sync.Settings {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.settings)
	return m.settings
}

// RoundTrip hands a request to the host.
func (m *Machine) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.Host.Handler().ServeHTTP(w, r)
	return w.Result(), nil
}

// Place implements ops.Site.
func (m *Machine) Place() ops.Place {
	s := m.set(func(*sync.Settings) {})
	return ops.Place{Dir: m.Dir, Project: s.Project, Remote: s.Remote.URL, User: s.Remote.User, Off: s.Blocked != nil}
}

// Stopped implements ops.Site.
func (*Machine) Stopped() error { return nil }

// SendsUnasked implements ops.Site.
func (*Machine) SendsUnasked() bool { return false }

// SetOff implements ops.Site.
func (m *Machine) SetOff(off, _ bool) error {
	m.set(func(s *sync.Settings) {
		s.Blocked = nil
		if off {
			s.Blocked = sync.ErrOff
		}
	})
	return nil
}

// SetPlugins replaces plugins.json.
func (m *Machine) SetPlugins(text string) {
	staged := m.home.PluginsFile() + ".new"
	check(m.t, os.WriteFile(staged, []byte(text), 0o600))
	check(m.t, os.Rename(staged, m.home.PluginsFile()))
}

// Save writes a note as any program would.
func (m *Machine) Save(path, text string) {
	m.t.Helper()
	m.SaveAll([]string{path}, text)
}

// SaveAll writes several notes with one text.
func (m *Machine) SaveAll(paths []string, text string) {
	m.t.Helper()
	for _, path := range paths {
		file := filepath.Join(m.Dir, path)
		check(m.t, os.MkdirAll(filepath.Dir(file), 0o700))
		check(m.t, os.WriteFile(file, []byte(text), 0o600))
	}
	check(m.t, m.Vault.Settle(m.t.Context()))
}

// In has an agent's session give a note a text, or delete it if that is Missing.
func (m *Machine) In(session, path, text string) (made sync.Revision) {
	m.t.Helper()
	e, err := sync.Edit{Path: path, By: m.Vault.IntroduceAs(os.Getpid(), "claude-code", session)}, error(nil)
	if text == Missing {
		made, err = m.Vault.Delete(e)
	} else {
		made, err = m.Vault.Write(e, []byte(text))
	}
	check(m.t, err)
	return made
}

// Remove deletes notes as any program would.
func (m *Machine) Remove(paths ...string) {
	m.t.Helper()
	for _, path := range paths {
		check(m.t, os.Remove(filepath.Join(m.Dir, path)))
	}
	check(m.t, m.Vault.Settle(m.t.Context()))
}

// Missing is what Want takes for a file that must not exist.
const Missing = "(missing)"

// File returns a file's bytes, or Missing.
func (m *Machine) File(path string) string {
	m.t.Helper()
	body, err := os.ReadFile(filepath.Join(m.Dir, path))
	if os.IsNotExist(err) {
		return Missing
	}
	check(m.t, err)
	return string(body)
}

// Want fails the test unless a file has exactly these bytes.
func (m *Machine) Want(path, text string) {
	m.t.Helper()
	if got := m.File(path); got != text {
		m.t.Fatalf("%s holds %q, want %q", path, got, text)
	}
}

// Sync syncs the machines in turn.
func Sync(machines ...*Machine) {
	for _, m := range machines {
		m.t.Helper()
		_, err := m.Vault.Sync(m.t.Context(), sync.SyncOptions{})
		check(m.t, err)
	}
}

// Disagree has the machines change one note at once, and syncs them.
func Disagree(a, b *Machine, path, base, ofA, ofB string) {
	a.t.Helper()
	a.Save(path, base)
	Sync(a, b)
	a.Save(path, ofA)
	b.Save(path, ofB)
	Sync(b, a, b)
}

// Drop has b give a note a text, and a then save another without having read that.
func Drop(a, b *Machine, path, ofB, ofA string) {
	a.t.Helper()
	Sync(a, b)
	b.Save(path, ofB)
	Sync(b, a)
	a.Save(path, ofA)
}

// Contains fails the test unless text has every part, in that order.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

// UnpackRealNotes puts the notes of the archive that OHMEM_NOTES names in dir, or skips.
func UnpackRealNotes(t testing.TB, dir string) {
	if os.Getenv("OHMEM_NOTES") == "" {
		t.Skip("OHMEM_NOTES names no archive of notes")
	}
	file, err := os.Open(os.Getenv("OHMEM_NOTES"))
	check(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if err == io.EOF {
			return
		}
		check(t, err)
		if name := strings.TrimPrefix(header.Name, "notes/"); header.Typeflag == tar.TypeReg && filepath.IsLocal(name) {
			body, err := io.ReadAll(archive)
			check(t, err)
			check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
			check(t, os.WriteFile(filepath.Join(dir, name), body, 0o600))
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// DisagreeInPart gives m three versions of a note: two that merge, and one that is another note altogether.
func DisagreeInPart(m, other *Machine, path string) {
	Disagree(m, other, path, "# List\n\n- a\n", "# List\n\n- a\n- b\n", "# List\n\n- a\n- c\n")
	if _, err := m.Vault.Import(m.t.Context(), fstest.MapFS{path: {Data: []byte("# Guests\n\nNobody yet.\n")}}, "test"); err != nil {
		m.t.Fatal(err)
	}
}
