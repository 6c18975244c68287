package git

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

const (
	testRef  = "refs/heads/ohmem/ada/p"
	password = "p@ss word/$1"
	token    = "it's-a-token"
	signIn   = "ada:p%40ss%20word%2F$1"
)

// A host is a bare repository, and a user whose git configuration starts empty.
type host struct {
	t                testing.TB
	dir              string
	url, credentials string
	losesReplies     atomic.Bool // to pushes over HTTP, once they have landed
	front            atomic.Pointer[front]
}

// A front sees each HTTP request first, and may pass it on to git.
type front func(w http.ResponseWriter, r *http.Request, git http.Handler)

func (h *host) behind(f front) { h.front.Store(&f) }

func newHost(t testing.TB) *host {
	st.Need(t, "git")
	home := t.TempDir()
	t.Setenv("HOME", home) // for a git that is too old for the next variable
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"GIT_SSH", "GIT_SSH_COMMAND"} {
		t.Setenv(name, "") // so that it is restored
		os.Unsetenv(name)
	}
	h := &host{t: t, dir: filepath.Join(t.TempDir(), "my notes.git")}
	h.url = "git+file://" + h.dir
	h.git("init", "--bare", "--template=")
	return h
}

func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v: %s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (h *host) git(args ...string) string {
	h.t.Helper()
	return run(h.t, "git", append([]string{"--git-dir", h.dir, "-c", "user.name=x", "-c", "user.email=x@invalid"}, args...)...)
}

func (h *host) configure(name, value string) { h.git("config", "--global", name, value) }

func (h *host) config() Config {
	return Config{URL: h.url, Credentials: h.credentials, User: "ada", Scratch: h.t.TempDir()}
}

func (h *host) open(c Config) store.Store {
	s := c.Open("p")
	h.t.Cleanup(func() { s.Close() })
	return s
}

func (h *host) machine() store.Store { return h.open(h.config()) }

// overHTTP serves the repository with `git http-backend`, behind a password.
func (h *host) overHTTP() *httptest.Server {
	git, err := exec.LookPath("git")
	st.Want(h.t, err, nil)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(h.dir), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada"}}
	guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name, secret, _ := r.BasicAuth(); {
		case secret != password && name != token:
			w.Header().Set("WWW-Authenticate", `Basic realm="notes"`)
			w.WriteHeader(http.StatusUnauthorized)
		case name == "reader" && strings.Contains(r.URL.String(), "receive-pack"):
			w.WriteHeader(http.StatusForbidden)
		default:
			body, _ := io.ReadAll(r.Body) // CGI cannot take a chunked one
			r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			if h.losesReplies.Load() && strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
				backend.ServeHTTP(httptest.NewRecorder(), r)
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			backend.ServeHTTP(w, r)
		}
	})
	h.behind(func(w http.ResponseWriter, r *http.Request, git http.Handler) { git.ServeHTTP(w, r) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*h.front.Load())(w, r, guarded)
	}))
	h.t.Cleanup(server.Close)
	h.url, h.credentials = "git+"+server.URL+"/my%20notes.git", signIn
	return server
}

// runLocally is an ssh that runs its command on this machine.
const runLocally = `for last; do :; done; exec sh -c "$last"`

// overSSH puts a shell script on PATH in the place of ssh.
func (h *host) overSSH(ssh string) {
	bin := filepath.Dir(script(h.t, filepath.Join(h.t.TempDir(), "ssh"), ssh))
	h.t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	h.url = "git@localhost:" + h.dir
}

func script(t testing.TB, file, body string) string {
	st.Want(t, os.MkdirAll(filepath.Dir(file), 0o700), nil)
	st.Want(t, os.WriteFile(file, []byte("#!/bin/sh\n"+body+"\n"), 0o700), nil)
	return file
}

// spy puts a git on PATH that notes each command, and returns a way to collect the notes.
func spy(t *testing.T) (commands func() string) {
	git, err := exec.LookPath("git")
	st.Want(t, err, nil)
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	script(t, filepath.Join(dir, "git"), `(while [ "$1" = -c ]; do shift 2; done; echo "$1") >>'`+log+"'\nexec '"+git+`' "$@"`)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() string {
		text, _ := os.ReadFile(log) // missing if nothing ran
		os.Remove(log)
		return strings.Join(strings.Fields(string(text)), " ")
	}
}
