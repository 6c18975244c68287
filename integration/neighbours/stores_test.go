//go:build linux

package neighbours

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/moby/sys/mountinfo"

	"ohmem/integration/internal/rig"
)

// stoppableShare returns a folder store on a mount, and the process that serves it.
func stoppableShare(t *testing.T) (rig.Store, *os.Process) {
	rig.NeedFUSE(t)
	rig.Need(t, "bindfs")
	dir := t.TempDir()
	server := exec.Command("bindfs", "-f", "--no-allow-other", t.TempDir(), dir)
	rig.Check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		rig.Check(t, exec.Command("fusermount3", "-uz", dir).Run())
	})
	rig.Until(t, "the share is mounted", func() bool {
		mounts, _ := mountinfo.GetMounts(mountinfo.SingleEntryFilter(dir))
		return len(mounts) > 0
	})
	return rig.Store{URL: "file://" + dir + "/store", Dir: dir + "/store"}, server.Process
}

func TestEveryCommandEndsOnAHungShareAndSyncGoesOnWhenItWakes(t *testing.T) {
	t.Parallel()
	share, server := stoppableShare(t)
	a, b := inSync(t, share, notes{"plan.md": "one\n"})
	rig.Check(t, server.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(server.Pid, nil, syscall.WUNTRACED, nil)
	rig.Check(t, err)

	var commands sync.WaitGroup
	defer commands.Wait()
	namesTheCause := func(m *rig.Machine, code int, args ...string) {
		if r := m.Run(args...); r.Code != code || !strings.Contains(r.String(), "has not answered for") {
			t.Errorf("ohmem %s: %v", args[0], r)
		}
	}
	commands.Go(func() { namesTheCause(b, exitFailed, "doctor") })
	commands.Go(func() { namesTheCause(b, exitUnreachable, share.LoginArgs()...) })
	a.Mount()
	a.Write("plan.md", "two\n")
	namesTheCause(a, exitUnreachable, "sync")
	a.AwaitStatus(func(s rig.Status) bool { return strings.Contains(s.Cause, "has not answered for") })
	a.Unmount()
	commands.Wait()

	a.Mount()
	rig.Check(t, server.Signal(syscall.SIGCONT))
	a.AwaitStatus(func(s rig.Status) bool { return s.Pending == 0 })
	rig.Sync(b)
	b.Want(notes{"plan.md": "two\n"})
}

func TestARepositoryThatIsReadOnlyForNowDoesNotStopSync(t *testing.T) {
	t.Parallel()
	const answer = "GitLab: The repository is temporarily read-only. Please try again later."
	repository := rig.Git(t)
	a, b := inSync(t, repository, notes{"plan.md": "one\n"})
	hook := filepath.Join(repository.Dir, "hooks", "pre-receive")
	a.Sh(`mkdir -p "${1%/*}"; echo "$2" >"$1"; chmod +x "$1"`, hook, fmt.Sprintf("#!/bin/sh\necho '%s'; exit 1", answer))
	a.Write("plan.md", "two\n")
	if r := a.Exits(exitUnreachable, "sync"); !strings.Contains(r.Stderr, answer) {
		t.Errorf("the host's reason is missing from %v", r)
	}
	rig.Check(t, os.Remove(hook))
	a.Mount()
	a.AwaitStatus(func(s rig.Status) bool { return s.Pending == 0 })
	rig.Sync(b)
	b.Want(notes{"plan.md": "two\n"})
}
