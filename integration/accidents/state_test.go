//go:build linux

package accidents

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"ohmem/integration/internal/rig"
)

// statesReached returns the states that doctor says the vault has entered, in order.
func statesReached(t *testing.T, m *rig.Machine) (states []string) {
	t.Helper()
	var report struct{ Transitions []struct{ To string } }
	rig.Check(t, json.Unmarshal([]byte(m.Run("doctor", "--json").Stdout), &report))
	for _, transition := range report.Transitions {
		states = append(states, transition.To)
	}
	return states
}

func TestEachStateIsReachedByARealCauseAndRememberedAfterTheDaemon(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := rig.NewProject(t).Machine("a")
	a.Mount()
	awaitState(a, "disabled")
	a.Login(proxy.Store)
	awaitStored(t, bucket, "manifest.json")
	awaitState(a, "idle")

	reading, release := proxy.Hold(func(r rig.Request) bool { return !isWrite(r) })
	rig.Until(t, "a poll is in flight", reading)
	awaitState(a, "fetching")
	release()
	_, release = proxy.Hold(rig.Request.IsSwap)
	a.Write("plan.md", "one\n")
	awaitState(a, "pushing")
	release()
	a.Must("import", notes{"imported.md": "imported\n"}.Dir(t))
	rig.Sync(a)

	proxy.SetHook(rig.Fail(http.StatusServiceUnavailable, "SlowDown"))
	a.Write("plan.md", "two\n")
	awaitState(a, "committed_not_pushed")
	proxy.SetHook(rig.Fail(http.StatusForbidden, "InvalidAccessKeyId"))
	awaitState(a, "auth_required")
	proxy.SetHook(nil)
	a.Login(proxy.Store, "--user", "bob")
	awaitState(a, "manual_resolution_required")
	a.Must("sync", "off")
	a.Unmount()

	reached := statesReached(t, a)
	for _, state := range []string{
		"idle", "debouncing", "committing", "fetching", "pushing", "committed_not_pushed",
		"paused_for_migration", "auth_required", "manual_resolution_required", "disabled",
	} {
		if !slices.Contains(reached, state) {
			t.Errorf("%s is not in %v", state, reached)
		}
	}
}

func TestRefusedCredentialsAreReportedUntilTheUserSignsIn(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
	proxy.SetHook(rig.Fail(http.StatusForbidden, "InvalidAccessKeyId"))
	before := len(proxy.Requests())
	a.Mount()
	wantMentions(t, awaitState(a, "auth_required").Hint, "login")
	a.Write("plan.md", "two\n")
	awaitStopped(a, "auth_required", 1)
	a.Unmount()
	if tries := proxy.Requests()[before:]; slices.ContainsFunc(tries, isWrite) {
		t.Errorf("want only reads, got %v", tries)
	}

	a.Exits(exitSignIn, "sync")
	a.Mount()
	proxy.SetHook(nil)
	a.Login(proxy.Store)
	awaitStored(t, bucket, "two\n")
}

func TestAFailedPushResumesByItselfAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
	a.Mount()
	failToPush := func(name string) {
		proxy.SetHook(rig.Fail(http.StatusInternalServerError, "InternalError").Only(rig.Request.IsSwap))
		a.Write(name, "text\n")
		awaitState(a, "committed_not_pushed")
	}

	failToPush("first.md")
	proxy.SetHook(nil)
	awaitStored(t, bucket, "first.md")
	awaitState(a, "idle")

	failToPush("second.md")
	a.Kill()
	if s := a.Status(); s.State != "committed_not_pushed" || s.Pending != 1 {
		t.Errorf("after the kill the status is %+v", s)
	}
	proxy.SetHook(nil)
	a.Mount()
	awaitStored(t, bucket, "second.md")
}
