package unsaved

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ohmem/cmd/internal/plugin"
)

func keep(t *testing.T, f Folder, subject, action, text string, second int64) Draft {
	t.Helper()
	save := plugin.Action{Label: "Save", Name: action, Params: plugin.Params{"revision": "r1"}}
	d := Draft{Origin{Subject: subject, View: plugin.Target{Page: "memory"}, Action: save}, text, time.Unix(second, 0).UTC()}
	if err := f.Keep(d); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheStoredFormatIsPrivateAndStable(t *testing.T) {
	f := In(t.TempDir())
	name := f.path(keep(t, f, "plan.md", "save", "a\n", 0).ID() + ".json")
	const want = `{"version":1,"subject":"plan.md","view":{"page":"memory"},` +
		`"action":{"label":"Save","name":"save","params":{"revision":"r1"}},"form":"","text":"a\n","time":"1970-01-01T00:00:00Z"}`
	if body, err := os.ReadFile(name); string(body) != want {
		t.Errorf("the file holds %s, %v", body, err)
	}
	for _, name := range []string{name, string(f)} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("another user can read %s: %v", name, err)
		}
	}
}

func TestAFormHasOneDraft(t *testing.T) {
	f := In(t.TempDir())
	keep(t, f, "../a.md", "save", "replaced", 1)
	saved, combined := keep(t, f, "../a.md", "save", "kept", 2), keep(t, f, "../a.md", "combine", "other", 3)
	if diff := cmp.Diff([]Draft{combined, saved}, f.Drafts()); diff != "" {
		t.Error(diff)
	}
	for range 2 {
		if err := f.Remove(saved.Origin); err != nil {
			t.Error(err)
		}
	}
	if diff := cmp.Diff([]Draft{combined}, f.Drafts()); diff != "" {
		t.Errorf("the drafts are %v", f.Drafts())
	}
}

func TestADraftReplacesTheOneThatItContinuesUnlessThatHasGoneOn(t *testing.T) {
	f := In(t.TempDir())
	early := keep(t, f, "a.md", "save", "a little", 1).Continued()
	late := keep(t, f, "a.md", "save", "a little more", 2).Continued()
	for _, o := range []Origin{early, late} {
		if err := f.Keep(Draft{Origin: o}); err != nil || len(f.Drafts()) != 2 {
			t.Fatalf("the drafts are %+v, %v", f.Drafts(), err)
		}
	}
}

func TestForgetRemovesEvenWhatCannotBeRead(t *testing.T) {
	state := t.TempDir()
	if err := Forget(state, "a.md"); err != nil {
		t.Errorf("with no folder: %v", err)
	}
	f := In(state)
	id := keep(t, f, "a.md", "save", "secret", 1).ID()
	other := keep(t, f, "b.md", "save", "kept", 1)
	for name, body := range map[string]string{id + ".json": `{"version":2,"subject":"a.md","action":{"name":"save"}}`, "." + id + ".json123": `{"vers`} {
		if err := os.WriteFile(f.path(name), []byte(body), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff([]Draft{other}, f.Drafts()); diff != "" {
		t.Error(diff)
	}
	err := Forget(state, "a.md")
	if left, _ := os.ReadDir(string(f)); err != nil || len(left) != 1 || len(f.Drafts()) != 1 {
		t.Errorf("%v is left, %v", left, err)
	}
}
