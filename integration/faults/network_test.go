//go:build linux

package faults

import (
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

func TestOneSyncGetsPastEachMishapOnEachKindOfRequest(t *testing.T) {
	t.Parallel()
	first, files := rig.NewProject(t).Machine("first"), notes{}
	for i := range 130 { // enough to seal a segment
		files[fmt.Sprintf("%d.md", i)] = fmt.Sprintf("note %d\n", i)
	}
	origin, project := rig.FakeS3(t), []string{"OHMEM_PROJECT_ID=shared"}
	first.Env = project
	first.Login(origin)
	first.WriteAll(files)
	rig.Sync(first)
	objects := origin.Objects(t)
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
