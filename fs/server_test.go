//go:build linux

package fs

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

func (x *fixture) condition() Condition {
	x.Helper()
	c, err := Inspect(x.dir)
	must(x, err)
	return c
}

func TestUnmountLeavesPlainFiles(t *testing.T) {
	x := mounted(t)
	x.write("a.md", "text")
	equal(t, x.condition(), Mounted)
	_, err := mount(x.recorder, x.dir, Options{})
	equal(t, strings.Contains(hint.Of(err), "ohmem unmount"), true)
	equal(t, Clear(x.dir).Error(), err.Error())

	must(t, x.server.Unmount(false))
	x.server.Wait()
	equal(t, slices.Contains(x.told(), "release a.md"), true)
	equal(t, x.condition(), Plain)
	equal(t, x.read("a.md"), "text")
	must(t, Clear(x.dir))
}

func TestNoChildInheritsTheDevice(t *testing.T) {
	mounted(t)
	open, err := exec.Command("ls", "-l", "/proc/self/fd").Output()
	must(t, err)
	equal(t, strings.Contains(string(open), "/dev/fuse"), false)
}

func TestAFailedMountLeavesNothing(t *testing.T) {
	x := unmounted(t)
	_, err := mount(x.recorder, x.path("missing"), Options{})
	equal(t, errors.Is(err, os.ErrNotExist), true)
	_, err = mount(x.recorder, x.dir, Options{Guard: []string{"true"}})
	equal(t, strings.Contains(err.Error(), "guard"), true)
	equal(t, x.condition(), Plain)
}

func TestABusyMountNamesItsUserAndServesItAfterALazyUnmount(t *testing.T) {
	x := mounted(t)
	shell := x.shell("echo inside; read line; echo $line > a.md")
	input, _ := shell.StdinPipe()
	output, _ := shell.StdoutPipe()
	must(t, shell.Start())
	_, _ = bufio.NewReader(output).ReadString('\n')
	err := x.server.Unmount(false)
	equal(t, errors.Is(err, ErrBusy), true)
	equal(t, strings.Contains(hint.Of(err), fmt.Sprintf(`"sh" (pid %d)`, shell.Process.Pid)), true)

	must(t, x.server.Unmount(true))
	_, there := x.server.Dir()
	equal(t, there, false)
	fmt.Fprintln(input, "late")
	must(t, shell.Wait())
	x.server.Wait()
	equal(t, slices.Contains(x.told(), "release a.md"), true)
	equal(t, x.read("a.md"), "late\n")
}

func TestAnOutsideUnmountEndsTheServer(t *testing.T) {
	x := mounted(t)
	_, err := exec.LookPath(helper)
	need(t, err)
	must(t, exec.Command(helper, "-u", x.dir).Run())
	x.server.Wait()
	must(t, x.server.Unmount(false))
}

func TestAMountFollowsItsProject(t *testing.T) {
	x := mounted(t, "a.md", "old")
	project := filepath.Dir(x.dir)
	must(t, os.Rename(project, project+" moved"))
	x.dir = project + " moved/memory"
	dir, _ := x.server.Dir()
	equal(t, dir, x.dir)
	e := x.watch("")
	x.checkOut("a.md", "new")
	e.hears(unix.IN_MODIFY, "a.md")
	must(t, x.server.Unmount(false))
	equal(t, x.condition(), Plain)
}

// runDaemon serves a directory in which a.md is replaced all the time.
func runDaemon(args []string) error {
	r := &recorder{}
	s, err := mount(r, args[0], Options{Guard: args[1:]})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	under := s.fs.disk.link() + "/"
	for i := 0; err == nil; i++ {
		r.locked(func() {
			r.ops = nil
			err = errors.Join(os.WriteFile(under+stagedName, []byte(version(i)), 0o644), os.Rename(under+stagedName, under+"a.md"))
		})
		r.changed([]string{"a.md"})
	}
	return err
}

func (x *fixture) daemon(guard ...string) *exec.Cmd {
	argv := role("daemon", append([]string{x.dir}, guard...)...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	output, _ := cmd.StdoutPipe()
	must(x, cmd.Start())
	x.Cleanup(func() { kill(x, cmd); _ = Clear(x.dir) })
	_, err := bufio.NewReader(output).ReadString('\n')
	must(x, err)
	return cmd
}

func kill(t testing.TB, cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case <-exited:
	case <-time.After(patience):
		t.Fatal("the process cannot be killed")
	}
}

func TestAKilledDaemonLeavesThePlainDirectory(t *testing.T) {
	x := unmounted(t)
	for i := range 10 {
		daemon := x.daemon(role("guard")...)
		name := fmt.Sprint("note", i)
		user := x.shell(`exec 3<a.md || true; while echo text > new; do mv new ` + name + `; ls -l; cat a.md; done > /dev/null`)
		eventually(t, "there is a note", func() bool { _, err := os.Stat(x.under + "/a.md"); return err == nil })
		must(t, user.Start())
		eventually(t, "the mount is in use", func() bool { _, err := os.Stat(x.under + "/" + name); return err == nil })
		kill(t, daemon)
		kill(t, user)
		eventually(t, "the mount is gone", func() bool { return x.condition() == Plain })
		equal(t, x.read(name), "text\n")
	}
}

func TestAKilledGuardIsReplaced(t *testing.T) {
	x := mounted(t)
	g := x.server.fs.guard
	first := g.thread.Load()
	must(t, unix.Kill(int(first), unix.SIGKILL))
	x.write("a.md", "text")
	eventually(t, "there is a new guard", func() bool { return !slices.Contains([]uint32{0, first}, g.thread.Load()) })
	e := x.watch("")
	x.checkOut("a.md", "new")
	e.hears(unix.IN_MODIFY, "a.md")
}

func TestStuckAndDeadMountsAreToldApart(t *testing.T) {
	x := unmounted(t)
	daemon := x.daemon()
	must(t, daemon.Process.Signal(unix.SIGSTOP))
	equal(t, x.condition(), Mounted)
	kill(t, daemon)
	equal(t, x.condition(), Dead)
	_, err := mount(x.recorder, x.dir, Options{})
	equal(t, strings.Contains(err.Error(), "whose process has ended"), true)
	must(t, Clear(x.dir))
	equal(t, x.condition(), Plain)
}

const nobody = 65534

// runAsUser runs in a mount namespace of its own, where it can open FUSE to everyone.
func runAsUser(args []string) error {
	home, device := args[0], args[0]+"/fuse"
	copied, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter("fuse." + subtype))
	for _, m := range copied { // these copies would keep other packages' test daemons waiting
		_ = unmount(m.Mountpoint, true)
	}
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err,
		unix.Mount("tmpfs", home, "tmpfs", 0, "mode=1777"),
		os.WriteFile(home+"/fs.test", self, 0o755),
		unix.Mknod(device, unix.S_IFCHR, int(unix.Mkdev(10, 229))),
		os.Chmod(device, 0o666),
		unix.Mount(device, "/dev/fuse", "", unix.MS_BIND, ""))
	if err != nil {
		return err
	}
	tests := exec.Command(home+"/fs.test", args[1:]...)
	tests.Dir, tests.Stdout, tests.Stderr = home, os.Stdout, os.Stderr
	tests.Env = append(os.Environ(), "TMPDIR="+home, "HOME="+home, "CI=true")
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return tests.Run()
}

func TestEverythingWorksForAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the tests are running as one already")
	}
	_, err := exec.LookPath(helper)
	need(t, errors.Join(Available(), err))
	home, err := os.MkdirTemp("", "ohmem-user")
	must(t, err)
	defer os.Remove(home)
	argv := role("user", home, "-test.skip=Looping|Flat|Appends")
	if deadline, ok := t.Deadline(); ok {
		argv = append(argv, fmt.Sprint("-test.timeout=", time.Until(deadline)))
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// Once other users are let in, the kernel asks for attributes at moments when it otherwise does not.
func TestChangesShowAndOpensSucceedWhenOtherUsersAreLetIn(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root may let others in without a line in /etc/fuse.conf")
	}
	need(t, Available())
	argv := role("-allow-other", "-test.run=Posix|CheckOut|Version|HardLink|RoundTheMount|Editors|Guards|InPlace")
	if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
