//go:build linux

package faults

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"ohmem/integration/internal/rig"
)

var keyKind = regexp.MustCompile(`/memory/(manifest|objects|log)`)

// firstOfEachKind matches the first read and the first write of the manifest, of a body and of a segment.
func firstOfEachKind() func(rig.Request) bool {
	var seen sync.Map
	return func(r rig.Request) bool {
		_, again := seen.LoadOrStore(r.Method+keyKind.FindString(r.Path), true)
		return !again
	}
}

// withLongHistory plants a note with so many revisions that the next push seals a segment.
func withLongHistory(t *testing.T, path string) rig.Store {
	const revisions = 130
	entries := []string{entry(1, path)}
	for id := 2; id <= revisions; id++ {
		entries = append(entries, entry(id, path, id-1))
	}
	store, noteID := withEntries(entries...)(t), sha256.Sum256([]byte(path))
	store.Put(t, fmt.Sprintf("%sobjects/%x/%032x.md", hostileDir, noteID[:16], revisions), "planted")
	return store
}

func TestOneSyncGetsPastEachMishapOnEachKindOfRequest(t *testing.T) {
	t.Parallel()
	files, project := notes{"old.md": "planted", "first.md": "first\n"}, []string{"OHMEM_PROJECT_ID=" + hostileID}
	origin, first := withLongHistory(t, "old.md"), rig.NewProject(t).Machine("first")
	first.Env = project
	first.Login(origin)
	first.Write("first.md", files["first.md"])
	rig.Sync(first)
	objects := origin.Objects(t)
	if !objects.Mention("/memory/log/") {
		t.Fatalf("no segment was sealed: %q", objects.Names())
	}
	files["new.md"] = "new\n"

	for name, mishap := range mishaps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, m := rig.FakeS3(t), rig.NewProject(t).Machine("a")
			for key, body := range objects {
				store.Put(t, key, body)
			}
			proxy := rig.NewProxy(t, store)
			m.Env = project
			m.Login(proxy.Store)
			m.Write("new.md", "new\n")
			proxy.SetHook(mishap.Only(firstOfEachKind()))

			m.Must("sync")
			m.Want(files)
			if log := m.Log("new.md"); len(log) != 1 || log[0].Draft || !store.Objects(t).Mention(`"path":"new.md"`) {
				t.Errorf("want new.md published once, got %+v", log)
			}
		})
	}
}

func TestAMountOutlastsAStoreThatStopsAnswering(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	a, b := rig.Pair(t, proxy.Store)
	a.Mount()
	proxy.SetHook(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	a.Write("plan.md", "saved in silence\n")
	wantMentions(t, a.AwaitStatus(func(s rig.Status) bool { return s.Cause != "" }).Cause, "stopped answering")

	proxy.SetHook(nil)
	wantRecovery(t, a, b, notes{"plan.md": "saved in silence\n"})
}
