//go:build linux

package faults

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

const (
	crowd = 32
	// One machine in so many also pulls. The server shares their processors, and a thousand
	// downloads at once would keep it from answering in time.
	perPuller = 8
)

// A turnstile lets the manifest be written once in an interval, and answers 429 sooner, as R2 does.
type turnstile struct {
	interval time.Duration
	mu       sync.Mutex
	last     time.Time
}

func (s *turnstile) hook(w http.ResponseWriter, r *http.Request, store http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.last) < s.interval {
		mishaps["429"](w, r, store)
		return
	}
	reply := httptest.NewRecorder()
	if store.ServeHTTP(reply, r); reply.Code == http.StatusOK {
		s.last = time.Now()
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func TestThirtyTwoMachinesPushingAtOnceAllFinish(t *testing.T) {
	t.Parallel()
	minio, project := rig.StartMinIO(t), rig.NewProject(t)
	proxy := rig.NewProxy(t, minio.Store)
	machines, want := make([]*rig.Machine, crowd), notes{}
	for i := range machines {
		machines[i] = project.Machine(fmt.Sprint("m", i))
		machines[i].Env = []string{"OHMEM_REMOTE=" + proxy.URL, "OHMEM_USER=" + rig.User, "OHMEM_ENDPOINT=" + proxy.Endpoint}
	}
	stampede := func(what string) {
		for _, m := range machines {
			name := fmt.Sprintf("%s/%s.md", what, m.Name)
			want[name] = name
			m.Write(name, name)
		}
		before := len(proxy.Requests())
		took := syncAtOnce(t, machines)
		swaps := slices.DeleteFunc(proxy.Requests()[before:], func(r rig.Request) bool { return !r.IsSwap() })
		t.Logf("%s: the median push took %.1f s and the last %.1f s; %d swaps were tried", what, took[crowd/2].Seconds(), took[crowd-1].Seconds(), len(swaps))
	}
	stampede("unlimited")

	proxy.SetHook(rig.Hook((&turnstile{interval: time.Second}).hook).Only(rig.Request.IsSwap))
	stampede("limited")

	witness := project.Machine("witness")
	witness.Login(minio.Store)
	rig.Sync(witness)
	witness.Want(want)
	if log := witness.Log(); len(log) != len(want) {
		t.Errorf("%d saves became %d revisions", len(want), len(log))
	}
}

// A mount that has just won starts its next push with the shortest waits, while a loser's have grown.
func TestMountsThatNeverPauseStarveNobodyOfALimitedStore(t *testing.T) {
	t.Parallel()
	proxy, project := rig.NewProxy(t, rig.FakeS3(t)), rig.NewProject(t)
	var busy []*victim
	for _, name := range []string{"a", "b", "c"} {
		v := &victim{Machine: project.Machine(name), t: t}
		v.Login(proxy.Store)
		v.Mount()
		busy = append(busy, v)
	}
	late, lines := project.Machine("late"), new(ledger)
	late.Login(proxy.Store)
	late.Write("late.md", "late\n")
	proxy.SetHook(rig.Hook((&turnstile{interval: time.Second}).hook).Only(rig.Request.IsSwap))
	writers := newWriters(t)
	for _, v := range busy {
		writers.start(v, lines, v.Name, rewriteByRename)
	}
	for _, v := range busy {
		rig.Until(t, v.Name+" has heard from every mount", func() bool { return v.Status().Notes >= len(busy) })
	}
	t.Logf("the push took %.1f s", syncAtOnce(t, []*rig.Machine{late})[0].Seconds())
	for _, v := range busy {
		rig.Until(t, v.Name+" has the late note", func() bool { return v.Files()["late.md"] == "late\n" })
	}
}

// syncAtOnce returns how long each machine's one `ohmem sync` took, shortest first. They run
// under nice so as to leave some time for the other tests' servers, which live in this process.
func syncAtOnce(t *testing.T, machines []*rig.Machine) []time.Duration {
	took, start := make([]time.Duration, len(machines)), time.Now()
	var running sync.WaitGroup
	for i, m := range machines {
		args := []string{"-n", "5", "timeout", "300", rig.Binary(t), "sync"}
		if i%perPuller > 0 {
			args = append(args, "--push")
		}
		running.Go(func() {
			if out, err := m.Command("nice", args...).CombinedOutput(); err != nil {
				t.Errorf("%s: ohmem sync: %v\n%s", m.Name, err, out)
			}
			took[i] = time.Since(start)
		})
	}
	running.Wait()
	slices.Sort(took)
	return took
}
