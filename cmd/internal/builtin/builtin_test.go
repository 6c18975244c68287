package builtin_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// offer names what a host has on offer.
func offer(ctx context.Context, host *plugin.Client) string {
	var names []string
	for _, tool := range must(host.Tools(ctx)) {
		names = append(names, "tool:"+tool.Name)
	}
	if must(host.Prompt(ctx)) != "" {
		names = append(names, "index")
	}
	for _, page := range must(host.Pages(ctx)) {
		names = append(names, "page:"+page.ID)
	}
	return strings.Join(names, " ")
}

func TestTheSwitchRemovesToolIndexAndPage(t *testing.T) {
	m, _ := builtintest.Pair(t)
	for _, c := range []struct{ file, want string }{
		{`[]`, "tool:memory index page:memory page:history"},
		{`{"plugins": [{"id": "history", "enabled": false}]}`, "tool:memory index page:memory"},
		{`[{"id": "other", "enabled": false}]`, "tool:memory index page:memory page:history"},
		{`{ "id": "memory", "enabled": false }`, "page:history"},
	} {
		m.SetPlugins(c.file)
		if got := offer(t.Context(), m.Client); got != c.want {
			t.Errorf("%s offers %q, want %q", c.file, got, c.want)
		}
	}
	_, call := m.Client.Call(t.Context(), "memory", plugin.Call{Arguments: []byte(`{"action":"write","path":"a.md","content":"x"}`)})
	_, view := m.Client.View(t.Context(), plugin.Target{Page: "memory"})
	_, act := m.Client.Act(t.Context(), "memory", "save", plugin.Params{"path": "a.md", "text": "x"})
	for _, err := range []error{call, view, act} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("still reachable: %v", err)
		}
	}
	m.Want("a.md", builtintest.Missing)
}

// Both machines may sync as far as their vaults know, so only the host holds one back.
func TestTheSwitchRemovesTheSynchronizer(t *testing.T) {
	off, on := builtintest.Pair(t)
	off.SetPlugins(`{"id": "memory", "enabled": false}`)
	for _, m := range []*builtintest.Machine{off, on} {
		m.Save("shared.md", "x\n")
		stopped := make(chan struct{})
		go func() { m.Host.Run(t.Context()); close(stopped) }()
		t.Cleanup(func() { <-stopped })
	}
	await(t, "the enabled machine to push", func() bool { return on.Vault.Status().Pending == 0 })
	if s := off.Vault.Status(); !s.LastSync.IsZero() || s.Pending != 1 {
		t.Fatalf("synced while switched off: %+v", s)
	}
	on.Save("new.md", "y\n")
	off.SetPlugins(`{"id": "memory", "enabled": true}`)
	await(t, "the note to arrive", func() bool { return off.File("new.md") == "y\n" })
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestAPluginsFileThatDoesNotParseIsAnError(t *testing.T) {
	m, _ := builtintest.Pair(t)
	m.SetPlugins("[\n{\"id\": \"memory\" \"enabled\": false}]")
	if _, err := m.Client.Prompt(t.Context()); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestTheIndexOfARealVault(t *testing.T) {
	laptop, desktop := builtintest.Pair(t)
	builtintest.Disagree(laptop, desktop, "plan.md", "# Plan\n", "# Plan A\n", "# Plan B\n")
	desktop.Save("wide.md", "\xff\xfe#\x00 \x00\xe9\x00\r\x00\n\x00")
	laptop.Save("merged.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
	builtintest.Sync(desktop, laptop)
	laptop.Want("plan.conflict.md", "# Plan B\n")

	before := laptop.Vault.Status().LastSync
	index := must(laptop.Client.Prompt(t.Context()))
	builtintest.Contains(t, index, "1 note in conflict", "plan.md", "1 note held", "merged.md (conflict markers)",
		"other machines", "wide.md (desktop", "## Notes (3)", "- plan.md: Plan A\n", "- wide.md: é\n")
	if strings.Contains(index, "plan.conflict.md") {
		t.Errorf("a sibling is listed:\n%s", index)
	}
	if after := laptop.Vault.Status().LastSync; !after.Equal(before) {
		t.Error("the index synced")
	}
	builtintest.Sync(laptop)
	if again := must(laptop.Client.Prompt(t.Context())); again != index {
		t.Errorf("a sync of nothing changed the index to:\n%s", again)
	}
}
