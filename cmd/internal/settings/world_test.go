package settings

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A world is one machine in a temporary directory. Each method finds the home anew, as a command does.
type world struct {
	testing.TB
	dir string
}

func newWorld(t testing.TB) world {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	w := world{t, paths.Resolve(t.TempDir())}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "OHMEM_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"HOME": w.dir, "OHARNESS_HOME": w.path("home"), "GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		t.Setenv(name, value)
	}
	return w
}

func (w world) path(rel string) string { return filepath.Join(w.dir, rel) }

func (w world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// sh runs a script at the top of the world. `repo NAME` makes a repository with two commits.
func (w world) sh(script string) string {
	w.Helper()
	const functions = `commit() { git -C "$1" commit -q --allow-empty -m "$2"; }
repo() { git init -q -b main "$1"; commit "$1" "root of $1 $2"; commit "$1" second; }
`
	cmd := exec.Command("sh", "-ec", functions+script)
	cmd.Dir = w.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w world) write(rel, text string) { w.Helper(); w.ok(write(w.path(rel), []byte(text))) }

func (w world) read(rel string) string {
	w.Helper()
	text, err := os.ReadFile(w.path(rel))
	w.ok(err)
	return string(text)
}

func (w world) home() *Home {
	w.Helper()
	h, err := FindHome()
	w.ok(err)
	return h
}

func (w world) try(rel string) (*Vault, error) {
	p, err := w.home().Project(w.path(rel))
	if err != nil {
		return nil, err
	}
	return p.Vault()
}

func (w world) vault(rel string) *Vault {
	w.Helper()
	v, err := w.try(rel)
	w.ok(err)
	return v
}

func (w world) settings(v *Vault) sync.Settings {
	w.Helper()
	s, err := v.Options().Settings()
	w.ok(err)
	return s
}

func (w world) login(name, user string) {
	w.Helper()
	a, _, err := NewAccount(name, sync.Remote{URL: "file://" + w.path("store"), User: user})
	w.ok(err)
	w.ok(w.home().Login(a))
}

// pin does to the settings what a first sync does.
func (w world) pin(v *Vault) sync.Pin {
	w.Helper()
	s := w.settings(v)
	w.ok(s.Blocked)
	pin := sync.Pin{User: s.Remote.User, URL: s.Remote.URL, Project: s.Project}
	w.ok(v.Options().SetPin(pin))
	return pin
}

// countGit puts a wrapper before git, and returns how often it has run since the last call.
func (w world) countGit() func() int {
	real, err := exec.LookPath("git")
	w.ok(err)
	w.write("bin/git", "#!/bin/sh\necho >>"+w.path("calls")+"\nexec "+real+" \"$@\"\n")
	w.ok(os.Chmod(w.path("bin/git"), 0o700))
	w.Setenv("PATH", w.path("bin")+":"+os.Getenv("PATH"))
	return func() int {
		calls, _ := os.ReadFile(w.path("calls"))
		os.Remove(w.path("calls"))
		return len(calls)
	}
}

// explains fails unless err is of a kind (nil for any), has a hint, and says each phrase in one or the other.
func (w world) explains(err, kind error, phrases ...string) {
	w.Helper()
	next := hint.Of(err)
	if next == "" || kind != nil && !errors.Is(err, kind) {
		w.Fatalf("got %v, want %v with a hint", err, kind)
	}
	for _, phrase := range phrases {
		if text := err.Error() + "\n" + next; !strings.Contains(text, phrase) {
			w.Errorf("%q does not say %q", text, phrase)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
