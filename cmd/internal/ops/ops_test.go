package ops

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"ohmem/sync"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newMemory(t *testing.T) *Memory {
	root := t.TempDir()
	vault := must(sync.Open(sync.Options{
		Dir: filepath.Join(root, "memory"), State: t.TempDir(), Backups: filepath.Join(root, "backups"), Machine: "laptop",
		Settings: func() (sync.Settings, error) { return sync.Settings{Blocked: sync.ErrSignedOut}, nil },
	}))
	t.Cleanup(func() { vault.Close() })
	return &Memory{Vault: vault}
}

func TestDiffShowsTheLastChange(t *testing.T) {
	m := newMemory(t)
	diff := func(path string) string { return must(m.Diff(t.Context(), DiffRequest{Path: path})).Text }
	must(m.Vault.Write(sync.Edit{Path: "a.md"}, []byte("one\n")))
	if got := diff("a.md"); !strings.HasPrefix(got, "--- /dev/null\n") || !strings.HasSuffix(got, "\n+one\n") {
		t.Errorf("a new note's diff is %q", got)
	}
	must(m.Vault.Move(sync.Edit{Path: "a.md"}, "b.md"))
	if got := diff("b.md"); got != "" {
		t.Errorf("a move changes no text, but its diff is %q", got)
	}
	must(m.Vault.Delete(sync.Edit{Path: "b.md"}))
	if got := diff("b.md"); !strings.Contains(got, "+++ /dev/null\n") || !strings.HasSuffix(got, "\n-one\n") {
		t.Errorf("a deletion's diff is %q", got)
	}
	if _, err := m.Diff(t.Context(), DiffRequest{Path: "never.md"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an unknown note gives %v", err)
	}
}

func TestEditedTextSettlesAConflict(t *testing.T) {
	for _, text := range []string{"both\n", "mine\n", "theirs\n"} {
		m := newMemory(t)
		mine := must(m.Vault.Write(sync.Edit{Path: "a.md"}, []byte("mine\n")))
		must(m.Vault.Import(t.Context(), fstest.MapFS{"a.md": {Data: []byte("theirs\n")}}, "test"))
		if c := must(m.Conflicts(t.Context(), ConflictsRequest{})); len(c) != 1 || !strings.HasSuffix(c[0].Theirs[0].Diff, "-mine\n+theirs\n") {
			t.Fatalf("the conflicts are %+v", c)
		}
		must(m.ResolveWith(sync.Edit{Path: "a.md", Base: mine.ID}, []byte(text)))
		if _, body, _ := m.Vault.Read(t.Context(), "a.md", ""); string(body) != text || len(m.Vault.Conflicts()) > 0 {
			t.Errorf("after settling with %q the note is %q, with conflicts %v", text, body, m.Vault.Conflicts())
		}
	}
}

func TestASyncThatGoesNeitherWayIsRefused(t *testing.T) {
	if _, err := newMemory(t).Sync(t.Context(), SyncRequest{PullOnly: true, PushOnly: true}, nil); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("pull_only with push_only gives %v", err)
	}
}

func TestAFailureStandsForItsError(t *testing.T) {
	for _, k := range kinds {
		f := Describe(fmt.Errorf("plan.md: %w", WithHint(k.is, "try again")))
		if f.Kind != k.kind || f.Hint() != "try again" || !errors.Is(f, k.is) {
			t.Errorf("%v is described as %#v", k.is, f)
		}
	}
	if f := Describe(fmt.Errorf("%w: %w", sync.ErrUnreachable, fs.ErrNotExist)); f.Kind != KindUnreachable {
		t.Errorf("a store that is missing is %s", f.Kind)
	}
}
