//go:build linux

package neighbours

import (
	"errors"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

const syncHasStopped = "background sync has stopped"

// runUntilSignal runs a command that stays in the foreground, and ends it once it has sent a note.
func runUntilSignal(t *testing.T, m *rig.Machine, store rig.Store, signal syscall.Signal, args ...string) {
	t.Helper()
	m.Write("sign.md", "it runs\n")
	cmd := m.Command("ohmem", args...)
	rig.Check(t, cmd.Start())
	rig.Until(t, "it syncs", func() bool { return store.Objects(t).Mention("it runs") })
	rig.Check(t, cmd.Process.Signal(signal))
	_ = cmd.Wait() // a signal may be how it ended
	rig.Until(t, "no mount is left", func() bool { return !m.Mounted() })
}

func wantNoAlarm(t *testing.T, m *rig.Machine) {
	t.Helper()
	if said := m.Must("status") + m.Must("doctor"); strings.Contains(said, syncHasStopped) {
		t.Errorf("a false alarm:\n%s", said)
	}
}

func TestStatusAndDoctorSayThatARebootStoppedSync(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"mount", "--foreground"}, {"sync", "--watch"}} {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT} {
			t.Run(command[0]+" "+signal.String(), func(t *testing.T) {
				t.Parallel()
				rig.NeedFUSE(t)
				store, m := rig.Folder(t), rig.NewProject(t).Machine("a")
				m.Login(store)
				runUntilSignal(t, m, store, signal, command...)
				rig.Sync(m)                   // one sync does not start it again
				if signal != syscall.SIGINT { // Ctrl-C is the user's own wish
					again := "run `ohmem " + strings.TrimSuffix(strings.Join(command, " "), " --foreground") + "`"
					wantSaid(t, m.Must("status"), "disabled: "+syncHasStopped, again)
					wantSaid(t, m.Must("doctor"), "WARN  sync              "+syncHasStopped, again)
					wantSaid(t, m.Must("index"), syncHasStopped, again)
					m.Must("unmount")
				}
				wantNoAlarm(t, m)
			})
		}
	}
}

func TestWhatTheLastPollMetDoesNotHideThatSyncStopped(t *testing.T) {
	t.Parallel()
	for name, disturb := range map[string]func(*testing.T, *rig.Machine, *rig.Proxy) (said string){
		"it was in flight": func(t *testing.T, _ *rig.Machine, store *rig.Proxy) string {
			arrived, _ := store.Hold(func(rig.Request) bool { return true })
			rig.Until(t, "a poll is in flight", arrived)
			return "disabled: " + syncHasStopped
		},
		"it had failed": func(t *testing.T, m *rig.Machine, store *rig.Proxy) string {
			store.SetHook(rig.Fail(http.StatusServiceUnavailable, "SlowDown"))
			rig.Until(t, "a poll has failed", func() bool { return strings.Contains(m.Must("status"), "SlowDown") })
			return syncHasStopped
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, m := rig.NewProxy(t, rig.FakeS3(t)), rig.NewProject(t).Machine("a")
			m.Login(store.Store)
			m.Write("plan.md", "one\n")
			rig.Sync(m)
			watcher := m.Command("ohmem", "sync", "--watch")
			asked := len(store.Requests())
			rig.Check(t, watcher.Start())
			rig.Until(t, "it polls", func() bool { return len(store.Requests()) > asked })
			said := disturb(t, m, store)
			rig.Check(t, errors.Join(watcher.Process.Signal(syscall.SIGTERM), watcher.Wait()))
			wantSaid(t, m.Must("status"), said, "run `ohmem sync --watch` again")
			wantSaid(t, m.Must("index"), syncHasStopped)
		})
	}
}

func TestMountingAgainOrAnOrdinaryUnmountRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Login(rig.Folder(t))
	m.Mount()
	m.Kill()
	m.Must("mount", "--all")
	wantNoAlarm(t, m)
	m.Unmount()
	wantNoAlarm(t, m)
}
