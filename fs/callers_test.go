//go:build linux

package fs

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ohmem/sync"
)

func TestAProcessIsRenamedByExec(t *testing.T) {
	x := mounted(t, "a.md", "text\n")
	shell := x.shell("read line < a.md; exec cat a.md")
	must(t, shell.Run())
	before, after := x.all()[0].By, x.all()[1].By
	equal(t, before.Start != 0, true)
	equal(t, before, sync.Process{PID: shell.Process.Pid, Start: before.Start, Name: "sh"})
	equal(t, after, sync.Process{PID: shell.Process.Pid, Start: before.Start, Name: "cat"})
}

func TestThreadsAreOneProcess(t *testing.T) {
	x := mounted(t, "a.md", "text")
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	done := make(chan string)
	go func() { done <- x.read("a.md") }()
	equal(t, x.read("a.md"), <-done)
	equal(t, x.all()[0].By, x.all()[1].By)
	equal(t, x.all()[0].By.PID, os.Getpid())
}

func TestARecycledNumberIsAnotherProcess(t *testing.T) {
	sleeper := exec.Command("sleep", "60")
	must(t, sleeper.Start())
	gone, err := identify(thread(sleeper.Process.Pid))
	must(t, err)
	must(t, sleeper.Process.Kill())
	_ = sleeper.Wait()

	cs := newCallers()
	defer cs.close()
	cs.known.Add(thread(os.Getpid()), gone) // as if it had had our number
	equal(t, cs.of(&fuse.InHeader{Caller: fuse.Caller{Pid: uint32(os.Getpid())}}).PID, os.Getpid())
	equal(t, cs.of(&fuse.InHeader{}), sync.Process{})
}

func TestProgramNames(t *testing.T) {
	for _, c := range []struct{ short, args, want string }{
		{"vim", "/usr/bin/vim|a.md", "vim"},
		{"bash", "-bash", "bash"},
		{"tidy.sh", "/bin/sh|-e|./tidy.sh", "tidy.sh"},
		{"a-very-long-pro", "/opt/my tools/a-very-long-program|a.md", "a-very-long-program"},
		{"MainThread", "node|agent.js", "node"},
		{"sshd", "sshd: ada@notty", "sshd"},
		{"exiting", "", "exiting"},
	} {
		equal(t, programName(c.short, strings.Split(c.args, "|")), c.want)
	}
}
