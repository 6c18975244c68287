//go:build linux

package fs

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hanwen/go-fuse/v2/posixtest"
	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

// second returns the fixture as it is seen through a second mount.
func (x *fixture) second() *fixture {
	y, point := *x, x.TempDir()
	y.dir = point + "/" + secondName
	must(x, x.server.MountSecond(point))
	x.Cleanup(func() { must(x, x.server.UnmountSecond()) })
	return &y
}

func (x *fixture) relay() int {
	x.server.second.mu.Lock()
	defer x.server.second.mu.Unlock()
	return x.server.second.last.pid
}

func TestPosixThroughASecondMount(t *testing.T) {
	y := mounted(t).second()
	for name, test := range posixtest.All {
		if name == "OpenSymlinkRace" {
			continue // it takes seconds, and it is the first mount that keeps to the directory
		}
		t.Run(name, func(t *testing.T) {
			must(t, os.Mkdir(y.path(name), 0o755))
			test(t, y.path(name))
		})
	}
}

func TestTheVaultHearsWhoUsesASecondMount(t *testing.T) {
	x := mounted(t, "a.md", "one\n")
	shell := x.second().shell(`read line < a.md; echo two >> a.md; echo three > new; exec mv new b.md`)
	must(t, shell.Run())
	x.quiesce()
	var told []string
	for i, op := range x.all() {
		if line := x.told()[i]; !strings.HasPrefix(line, "flush") && !strings.HasPrefix(line, "release") && !strings.Contains(line, "marker") {
			equal(t, op.By.PID, shell.Process.Pid)
			told = append(told, op.By.Name+" "+line)
		}
	}
	equal(t, strings.Join(told, ", "), "sh read a.md, sh open a.md, sh write a.md, sh open new, sh write new, mv rename new b.md")
}

func TestBothMountsShowEachChangeAtOnce(t *testing.T) {
	x := mounted(t, "a.md", "old")
	y := x.second()
	for _, pair := range [][2]*fixture{{x, y}, {y, x}} {
		here, there := pair[0], pair[1]
		for script, want := range map[string]string{
			"printf new > a.md":                 "a.md new",
			"printf er >> a.md":                 "a.md older",
			"printf next > new; mv new a.md":    "a.md next",
			"mv a.md b.md":                      "b.md old",
			"printf b > b.md; rm a.md":          "b.md b",
			"chmod 600 a.md; truncate -s1 a.md": "a.md o",
		} {
			there.run("rm -f *; printf old > a.md; ls -l; cat a.md")
			here.run(script)
			equal(t, there.run(`printf '%s ' *; cat *`), want)
		}
	}
	x.checkOut("a.md", "from another machine")
	equal(t, y.read("a.md"), "from another machine")
}

func TestReadersOfASecondMountGetOneWholeVersion(t *testing.T) {
	x := mounted(t, "a.md", version(0))
	defer x.second().readVersions(t)()
	for i := range 50 {
		x.checkOut("a.md", version(i))
	}
}

func TestWritersShareAFileAcrossBothMounts(t *testing.T) {
	x := mounted(t, "a.md", "old text\n")
	y := x.second()
	argv := role("mmap", y.path("a.md"))
	must(t, exec.Command(argv[0], argv[1:]...).Run())
	x.quiesce()
	first, second := x.open("a.md", os.O_WRONLY|os.O_APPEND), y.open("a.md", os.O_WRONLY|os.O_APPEND)
	for _, f := range []*os.File{second, first, second} {
		_, err := f.WriteString("more\n")
		must(t, err)
	}
	equal(t, x.read("a.md"), "new text\nmore\nmore\nmore\n")

	must(t, unix.Flock(int(first.Fd()), unix.LOCK_EX))
	equal(t, unix.Flock(int(second.Fd()), unix.LOCK_EX|unix.LOCK_NB), error(unix.EWOULDBLOCK))
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	must(t, unix.FcntlFlock(second.Fd(), unix.F_SETLK, &lock))
	equal(t, unix.FcntlFlock(first.Fd(), unix.F_SETLK, &lock), error(unix.EAGAIN))
	go first.Close()
	must(t, unix.Flock(int(second.Fd()), unix.LOCK_EX))
}

func TestAFileIsNotCopiedOntoItselfAcrossTheMounts(t *testing.T) {
	x := mounted(t, "a.md", "text", "b.md", "other")
	y := x.second()
	for _, pair := range [][2]*fixture{{x, y}, {y, x}} {
		from, to := pair[0], pair[1]
		equal(t, exec.Command("cp", from.path("a.md"), to.path("a.md")).Run() != nil, true)
		must(t, exec.Command("cp", "-f", from.path("a.md"), to.path("a.md")).Run())
		must(t, exec.Command("cp", from.path("a.md"), to.path("b.md")).Run())
		for range 50 {
			to.write("a.md", from.read("a.md"))
		}
		equal(t, x.read("a.md")+" "+x.read("b.md"), "text text")
	}
}

func TestRemovingWhatIsAroundASecondMountLeavesTheNotes(t *testing.T) {
	x := mounted(t, "a.md", "text")
	equal(t, exec.Command("rm", "-rf", filepath.Dir(x.second().dir)).Run() != nil, true)
	equal(t, x.read("a.md"), "text")
}

func TestASecondMountFollowsTheProjectAndOutlivesItsRelay(t *testing.T) {
	x := mounted(t, "a.md", "text")
	y := x.second()
	must(t, os.Rename(filepath.Dir(x.dir), filepath.Dir(x.dir)+" moved"))
	equal(t, y.read("a.md"), "text")
	killed := x.relay()
	must(t, unix.Kill(killed, unix.SIGKILL))
	eventually(t, "there is a new relay", func() bool { return x.relay() != killed })
	equal(t, y.read("a.md"), "text")
}

func TestAFileOpenInASecondMountKeepsBothBusy(t *testing.T) {
	x := mounted(t, "a.md", "text\n")
	y := x.second()
	user := y.shell("exec 3<a.md; echo ready; read go; exec 3<&-; echo ready; read go; echo more >> a.md")
	input, _ := user.StdinPipe()
	output, _ := user.StdoutPipe()
	must(t, user.Start())
	lines := bufio.NewScanner(output)
	lines.Scan()
	err := x.server.Unmount(false)
	equal(t, errors.Is(err, ErrBusy) && strings.Contains(hint.Of(err), `"sh"`), true)
	equal(t, y.read("a.md"), "text\n")

	_, _ = input.Write([]byte("\n"))
	lines.Scan()
	eventually(t, "it is unmounted", func() bool { return x.server.Unmount(false) == nil })
	equal(t, x.server.source.second().find() == nil, true)
	_, _ = input.Write([]byte("\n"))
	must(t, user.Wait())
	equal(t, x.read("a.md"), "text\nmore\n") // a shell that stayed inside has gone on in the plain files
	eventually(t, "the relay has ended", func() bool { return unix.Kill(x.relay(), 0) != nil })
}

func TestASecondMountThatFailsSaysWhy(t *testing.T) {
	x := mounted(t)
	err := x.server.MountSecond(x.TempDir() + "/missing")
	equal(t, err != nil && strings.Contains(err.Error(), "missing: no such file"), true)
	x.second().write("a.md", "text")
}
