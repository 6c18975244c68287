// Package builtintest gives tests real vaults behind a host of the built-in plugins.
package builtintest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	gosync "sync"
	"testing"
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
