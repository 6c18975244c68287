package git

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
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

func TestAPushWhoseReplyWasLostIsNotSentAgain(t *testing.T) {
	h := newHost(t)
	h.overHTTP()
	a, b := h.machine(), h.machine()
	st.Put(t, a, "log/secret", "x")
	h.losesReplies.Store(true)
	st.Want(t, st.SwapErr(t, a, "", "one"), store.ErrUnreachable)
	h.losesReplies.Store(false)
	st.Put(t, a, "log/later", "x")

	st.Want(t, b.Delete(t.Context(), "log/secret"), nil)
	st.Swap(t, b, st.WantManifest(t, b, "", "one"), "purged")
	st.Swap(t, a, st.WantManifest(t, a, "", "purged"), "three")
	st.Want(t, st.GetErr(t, a, "log/secret"), store.ErrNotFound)
	st.WantObject(t, a, "log/later", "x")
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
	h.configure("hook.trap.command", filepath.Join(dir, "pre-push")) // older git has no such hooks
	for _, event := range []string{"pre-push", "reference-transaction", "pre-auto-gc"} {
		h.git("config", "--global", "--add", "hook.trap.event", event)
	}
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
