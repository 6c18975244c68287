package git

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func want(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConformanceOverFile(t *testing.T) {
	st.Run(t, func(t *testing.T) st.Machine { return newHost(t).machine })
}

func TestConformanceOverHTTP(t *testing.T) {
	st.Run(t, func(t *testing.T) st.Machine {
		h := newHost(t)
		h.overHTTP()
		return h.machine
	})
}

func TestAPushIsOneAnonymousCommitInTheUsualLayout(t *testing.T) {
	h := newHost(t)
	s := h.machine()
	st.Put(t, s, "objects/n/r.md", "x")
	want(t, h.git("for-each-ref"), "")
	tag := st.Swap(t, s, "", "one")
	want(t, h.git("log", "--all", "--format=%H %an %ae %cn %ce%d"), string(tag)+" ohmem ohmem@invalid ohmem ohmem@invalid (ohmem/ada/p)")
	want(t, h.git("ls-tree", "-r", "--name-only", testRef), "users/ada/projects/p/memory/manifest.json\nusers/ada/projects/p/memory/objects/n/r.md")
}

func TestEveryProjectNameMakesItsOwnBranch(t *testing.T) {
	c := newHost(t).config()
	c.User = "a.lock"
	for _, project := range []string{"-x", "..", ".git", "a..b", "a.b", "x.", "x.lock"} {
		s := c.Open(project)
		st.Swap(t, s, "", project)
		st.WantManifest(t, s, "", project)
		s.Close()
	}
	projects, err := c.Projects(t.Context())
	slices.Sort(projects)
	want(t, fmt.Sprint(projects, err), "[-x .. .git a..b a.b x. x.lock] <nil>")
}

func TestARewoundBranchStopsEveryoneWhoSawMore(t *testing.T) {
	h := newHost(t)
	a := h.machine()
	first := st.Swap(t, a, "", "one")
	second := st.Swap(t, a, first, "two")
	h.git("update-ref", testRef, string(first))
	st.Want(t, st.SwapErr(t, a, second, "a plain push would land"), store.ErrRace)
	st.WantHint(t, st.ManifestErr(t, a, second), store.ErrRewritten, "--resume")
	st.Swap(t, h.machine(), first, "another two")
	st.Want(t, st.ManifestErr(t, a, second), store.ErrRewritten)
	st.Want(t, st.ManifestErr(t, h.machine(), second), store.ErrRewritten)
	st.Swap(t, a, st.WantManifest(t, a, "", "another two"), "resumed")
}

func TestADeletedOrEmptiedBranchHasNoManifestAndCanBeRefilled(t *testing.T) {
	h := newHost(t)
	s := h.machine()
	st.Put(t, s, "log/x", "x")
	first := st.Swap(t, s, "", "one")
	h.git("update-ref", "-d", testRef)
	st.Want(t, st.SwapErr(t, s, first, "a plain push would land"), store.ErrRace)
	st.Want(t, st.ManifestErr(t, s, first), store.ErrNotFound)
	st.Want(t, st.GetErr(t, s, "log/x"), store.ErrNotFound)
	second := st.Swap(t, s, "", "two")

	h.git("update-ref", testRef, h.git("commit-tree", "-m", "Empty it", "-p", testRef, h.git("mktree")))
	st.Want(t, st.ManifestErr(t, s, second), store.ErrNotFound)
	st.Swap(t, s, "", "three")
	want(t, h.git("rev-list", "--count", testRef), "3")
}

func TestADamagedScratchRepositoryIsRebuilt(t *testing.T) {
	h := newHost(t)
	c := h.config()
	tag := st.Swap(t, h.open(c), "", "one")
	for _, name := range []string{"", "^{tree}", ":users/ada/projects/p/memory/manifest.json"} {
		id := h.git("rev-parse", string(tag)+name)
		file := filepath.Join(c.repository(), "objects", id[:2], id[2:])
		st.Want(t, os.Remove(file), nil)
		st.Want(t, os.WriteFile(file, nil, 0o600), nil) // as a power cut leaves it
		st.WantManifest(t, h.open(c), "", "one")
	}
	st.Want(t, os.WriteFile(filepath.Join(c.repository(), keptRef), []byte("\x00\x00"), 0o600), nil)
	st.Swap(t, h.open(c), tag, "two")
}

func TestAnIdleRoundIsOneCommandAndObjectsNeedNone(t *testing.T) {
	h := newHost(t)
	commands := spy(t)
	a, b := h.machine(), h.machine()
	want(t, commands(), "")
	st.InParallel(t, 200, func(key store.Key) error { return a.Put(t.Context(), key, []byte(key)) })
	tag := st.Swap(t, a, "", "one")
	st.WantManifest(t, b, "", "one")
	commands()
	st.InParallel(t, 200, func(key store.Key) error { return st.GetErr(t, b, key) })
	want(t, commands(), "ls-tree")
	st.Want(t, st.ManifestErr(t, b, tag), store.ErrNotModified)
	want(t, commands(), "ls-remote")
}

func TestNothingOfTheUsersRunsOrIsTouched(t *testing.T) {
	h, dir := newHost(t), t.TempDir()
	trap := "echo $0 >>'" + filepath.Join(dir, "ran") + "'; exit 1"
	for _, hook := range []string{"pre-push", "pre-receive", "reference-transaction", "pre-auto-gc", "filter", "askpass"} {
		script(t, filepath.Join(dir, hook), trap)
	}
	st.Want(t, os.WriteFile(filepath.Join(dir, "attributes"), []byte("* text filter=trap\n"), 0o600), nil)
	h.configure("core.attributesFile", filepath.Join(dir, "attributes"))
	h.configure("filter.trap.clean", filepath.Join(dir, "filter"))
	h.configure("filter.trap.smudge", filepath.Join(dir, "filter"))
	h.configure("core.askPass", filepath.Join(dir, "askpass"))
	h.configure("core.hooksPath", dir)
	h.configure("push.pushOption", "ci.skip")
	checkout := t.TempDir()
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"} {
		t.Setenv(name, checkout)
	}
	st.Swap(t, h.machine(), "", "one\r\n")
	st.WantManifest(t, h.machine(), "", "one\r\n")
	h.overHTTP()
	h.credentials = ""
	st.Want(t, st.ManifestErr(t, h.machine(), ""), store.ErrAuth)

	_, err := os.Stat(filepath.Join(dir, "ran"))
	st.Want(t, err, fs.ErrNotExist)
	st.Want(t, os.Remove(checkout), nil) // it is still empty
}

func TestTheHostsRefusalIsPolicyAndLosesNothing(t *testing.T) {
	h := newHost(t)
	hook := script(t, filepath.Join(h.dir, "hooks/pre-receive"), "echo not today >&2; exit 1")
	s := h.machine()
	st.Put(t, s, "log/x", "x")
	err := st.SwapErr(t, s, "", "one")
	if st.Want(t, err, store.ErrPolicy); !strings.Contains(err.Error(), "not today") {
		t.Errorf("%v does not give the host's reason", err)
	}
	st.Want(t, os.Remove(hook), nil)
	first := st.Swap(t, s, "", "one")
	st.WantObject(t, h.machine(), "log/x", "x")

	h.git("update-ref", "-d", testRef)
	h.git("update-ref", "refs/heads/ohmem", string(first))
	st.WantHint(t, st.SwapErr(t, h.machine(), "", "one"), store.ErrPolicy, "rename")
}

func TestHTTPFailuresAreClassified(t *testing.T) {
	h := newHost(t)
	server := h.overHTTP()
	st.Want(t, h.config().ProbeWrites(t.Context()), nil)
	want(t, h.git("for-each-ref"), "")

	h.credentials = "ada:hunter2"
	err := st.ManifestErr(t, h.machine(), "")
	if st.WantHint(t, err, store.ErrAuth, "credential helper"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v shows the password", err)
	}
	h.credentials = strings.Replace(signIn, "ada", "reader", 1)
	st.Want(t, st.ManifestErr(t, h.machine(), ""), store.ErrNotFound)
	st.Want(t, h.config().ProbeWrites(t.Context()), store.ErrAuth)

	h.credentials = "ada"
	h.configure("credential.helper", script(t, filepath.Join(t.TempDir(), "helper"), "echo 'password="+password+"'"))
	st.Swap(t, h.machine(), "", "by the user's own helper")

	h.url += ".missing"
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrUnreachable, "create the repository")
	server.Close()
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrUnreachable, "network")
}

func TestSSHRunsInBatchModeAndItsFailuresAreClassified(t *testing.T) {
	h := newHost(t)
	h.overSSH(`case "$*" in *BatchMode=yes*) ` + runLocally + `;; esac; exit 1`)
	st.Swap(t, h.machine(), "", "one")
	for said, kind := range map[string]error{
		"git@host: Permission denied (publickey).":                        store.ErrAuth,
		"Host key verification failed.":                                   store.ErrAuth,
		"ERROR: Repository not found.":                                    store.ErrUnreachable,
		"ssh: Could not resolve hostname host: Name or service not known": store.ErrUnreachable,
		"ssh: connect to host host port 22: Permission denied":            store.ErrUnreachable,
	} {
		h.overSSH("echo '" + said + "' >&2; exit 255")
		st.Want(t, st.ManifestErr(t, h.machine(), ""), kind)
	}
}

func TestAnSSHCommandSetAfterARefusalIsUsed(t *testing.T) {
	h := newHost(t)
	h.overSSH("echo 'Permission denied (publickey).' >&2; exit 255")
	s := h.machine()
	st.Want(t, st.ManifestErr(t, s, ""), store.ErrAuth)
	h.configure("core.sshCommand", script(t, filepath.Join(t.TempDir(), "ssh"), runLocally))
	st.Swap(t, s, "", "one")
}

func TestCancellingEndsARequestInFlight(t *testing.T) {
	h := newHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer server.Close() // waits for git's connection to end
	h.url = "git+" + server.URL + "/notes.git"
	_, _, err := h.machine().Manifest(ctx, "")
	st.Want(t, err, context.Canceled)
}

func TestTheDestinationFollowsTheUsersRewrites(t *testing.T) {
	h := newHost(t)
	s := h.machine()
	url, err := s.Destination(t.Context())
	want(t, fmt.Sprint(url, err), h.url+"<nil>")
	h.configure("url.https://ada:hunter2@Elsewhere.invalid/.pushInsteadOf", "file://"+filepath.Dir(h.dir)+"/")
	url, err = s.Destination(t.Context())
	want(t, fmt.Sprint(url, err), "git+https://elsewhere.invalid/my%20notes.git<nil>")
	h.configure("remote."+remoteName+".pushurl", "/one")
	h.git("config", "--global", "--add", "remote."+remoteName+".pushurl", "/two")
	_, err = s.Destination(t.Context())
	st.Want(t, err, store.ErrPolicy)
}

func BenchmarkFirstPushOf1000Notes(b *testing.B) {
	note := func() (text []byte) {
		for len(text) < 2048 {
			text = fmt.Appendf(text, "word%d ", rand.IntN(2000))
		}
		return text
	}
	var ours, plain time.Duration
	for b.Loop() {
		h, checkout := newHost(b), b.TempDir()
		s, start := h.machine(), time.Now()
		st.InParallel(b, 1000, func(key store.Key) error { return s.Put(b.Context(), key, note()) })
		st.Swap(b, s, "", "one")
		ours += time.Since(start)

		for i := range 1000 {
			st.Want(b, os.WriteFile(filepath.Join(checkout, fmt.Sprint(i, ".md")), note(), 0o600), nil)
		}
		run(b, "git", "init", checkout)
		start = time.Now()
		run(b, "git", "-C", checkout, "add", ".")
		run(b, "git", "-C", checkout, "-c", "user.name=x", "-c", "user.email=x@invalid", "commit", "-qm", "Add notes")
		run(b, "git", "-C", checkout, "push", "file://"+h.dir, "HEAD:refs/heads/plain")
		plain += time.Since(start)
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "store-s/op")
	b.ReportMetric(ours.Seconds()/plain.Seconds(), "store/git")
}
