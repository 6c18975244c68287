//go:build linux

package agents

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// insideVariable marks the copy of this program that runs in the namespaces.
const insideVariable = "OHMEM_TEST_IN_NAMESPACES"

// notIsolated says why no agent may be started, or is nil.
var notIsolated error

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // they mostly wait; the command line still overrides it
	if os.Getenv(insideVariable) != "" {
		notIsolated = useLoopbackOnly()
	} else if out, err := inNamespaces("true").CombinedOutput(); err != nil {
		notIsolated = fmt.Errorf("cannot make namespaces: %w\n%s", err, out)
	} else {
		os.Exit(runInside())
	}
	rig.Main(m)
}

// inNamespaces gives a program a network, mounts and process ids of its own, all of which end with it.
// The shell drops its copies of other tests' mounts, which would keep their daemons waiting, and then
// stays to collect the processes that have lost their parent.
func inNamespaces(argv ...string) *exec.Cmd {
	const script = `umount -ailc -t fuse.ohmem,fuse.gocryptfs 2>/dev/null; "$@"; exit`
	flags := []string{"--net", "--pid", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	return exec.Command("unshare", slices.Concat(flags, []string{"sh", "-c", script, "sh"}, argv)...)
}

func runInside() (status int) {
	runtime.LockOSThread() // Pdeathsig follows the thread that started the child
	cmd := inNamespaces(os.Args...)
	cmd.Env = append(os.Environ(), insideVariable+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// useLoopbackOnly brings loopback up. A new network has nothing up, so any other is refused.
func useLoopbackOnly() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		return errors.New("this is not a new network namespace")
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
