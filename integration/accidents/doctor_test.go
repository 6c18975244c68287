//go:build linux

package accidents

import (
	"errors"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestDoctorFailsADeadMountAndItsRemedyWorks(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Mount()
	a.Write("plan.md", "plan\n")
	wantMentions(t, a.Must("doctor"), "FUSE is available", "mounted")
	daemon, guard := a.Daemon(), a.Processes("guard")[0]
	rig.Check(t, errors.Join(syscall.Kill(daemon, syscall.SIGSTOP), syscall.Kill(guard, syscall.SIGKILL), syscall.Kill(daemon, syscall.SIGKILL)))
	rig.Until(t, "the daemon has ended", func() bool { return len(a.Processes()) == 0 })

	wantMentions(t, a.Exits(exitFailed, "doctor").Stdout, "the mount's process has ended", "ohmem unmount")
	a.Must("unmount")
	a.Must("doctor")
	a.Want(notes{"plan.md": "plan\n"})
}

func TestDoctorOnlyWarnsOfMissingPrograms(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Env = []string{"PATH=" + t.TempDir()}
	wantMentions(t, a.Must("doctor"), "git is not installed")
}

func TestAHomeInACloudFolderRefusesToStart(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Home = a.Root + "/Dropbox/.oharness"
	for _, command := range []string{"mount", "sync", "doctor"} {
		wantMentions(t, a.Exits(exitFailed, command).String(), "Dropbox")
	}
}
