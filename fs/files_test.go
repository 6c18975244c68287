//go:build linux

package fs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/posixtest"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

func TestPosix(t *testing.T) {
	x := mounted(t)
	for name, test := range posixtest.All {
		if name == "FcntlFlockLocksFile" {
			continue // it wants a process to conflict with its own lock, and so fails on a disk too
		}
		t.Run(name, func(t *testing.T) {
			must(t, os.Mkdir(x.path(name), 0o755))
			test(t, x.path(name))
		})
	}
}

func TestTheVaultHearsOfEachOperationAndNoEcho(t *testing.T) {
	for script, want := range map[string]string{
		"cat a.md":                     "read a.md",
		"echo x > a.md":                "open a.md, flush a.md, write a.md, flush a.md, release a.md",
		"rm a.md":                      "unlink a.md",
		"mv a.md sub/c.md":             "rename a.md sub/c.md",
		"mv sub other; cat other/b.md": "rename sub other, read other/b.md",
		"chmod 600 a.md":               "change a.md",
		"ln -s a.md link":              "change link",
		"mkdir new; rmdir new":         "change new, change new",
		"truncate -s 1 a.md":           "open a.md, truncate a.md, flush a.md, release a.md",
		"fallocate -l 10 a.md":         "open a.md, write a.md, fsync a.md, flush a.md, release a.md",
		"ls -lR; stat a.md; df .":      "",
	} {
		t.Run(script, func(t *testing.T) {
			x := mounted(t, "a.md", "one\n", "sub/b.md", "two\n")
			x.run(script)
			equal(t, x.toldOfFiles(), want)
		})
	}
}

func TestOpenFlagsSayWhatHappens(t *testing.T) {
	x := mounted(t, "old.md", "text")
	x.open("old.md", os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	x.open("new.md", os.O_RDWR|os.O_CREATE|os.O_APPEND)
	ops := x.all()
	equal(t, len(ops), 2)
	equal(t, ops[0].Flags, os.O_WRONLY|os.O_TRUNC)
	equal(t, ops[1].Flags&^os.O_EXCL, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	equal(t, x.read("old.md"), "")
}

func TestARefusalByTheVaultChangesNothing(t *testing.T) {
	x := mounted(t, "a.md", "text")
	x.locked(func() { x.refusal = fmt.Errorf("the cache is full: %w", unix.ENOSPC) })
	equal(t, errors.Is(os.WriteFile(x.path("a.md"), nil, 0o644), unix.ENOSPC), true)
	x.locked(func() { x.refusal = nil })
	equal(t, x.read("a.md"), "text")
}

func TestAFullDiskGivesENOSPC(t *testing.T) {
	x := unmounted(t)
	if err := unix.Mount("tmpfs", x.dir, "tmpfs", 0, "size=64k"); err != nil {
		t.Skip("only root can make a small disk: ", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(x.dir, unix.MNT_DETACH)) })
	x.mount(x.recorder)
	equal(t, errors.Is(os.WriteFile(x.path("big"), make([]byte, 1<<20), 0o644), unix.ENOSPC), true)
	must(t, os.Remove(x.path("big")))
	eventually(t, "there is room", func() bool { return os.WriteFile(x.path("a.md"), []byte("text"), 0o644) == nil })
}

func TestAppendsFromManyProcessesAllArriveWhole(t *testing.T) {
	x := mounted(t)
	x.run(`for p in 1 2 3 4 5 6 7 8; do (for i in $(seq 200); do echo "line $p $i" >> log.md; done) & done; wait`)
	lines := strings.Split(strings.TrimSpace(x.read("log.md")), "\n")
	slices.Sort(lines)
	equal(t, len(lines), 1600)
	equal(t, len(slices.Compact(lines)), 1600)
}

func TestAnAppendKeepsOneMadeRoundTheMount(t *testing.T) {
	x := mounted(t, "log.md", "one\n")
	through := x.open("log.md", os.O_WRONLY|os.O_APPEND)
	round, err := os.OpenFile(x.under+"/log.md", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer round.Close()
	fmt.Fprintln(round, "two")
	fmt.Fprintln(through, "three")
	x.await("change log.md")
	equal(t, x.read("log.md"), "one\ntwo\nthree\n")
}

func TestAWriteThroughOneHardLinkChangesTheOthers(t *testing.T) {
	x := unmounted(t)
	x.writeUnder("sub/unseen.md", "old")
	must(t, os.Link(x.under+"/sub/unseen.md", x.under+"/a.md"))
	x.mount(x.recorder)
	must(t, os.Link(x.path("a.md"), x.path("b.md")))
	x.write("b.md", "new")
	equal(t, strings.HasPrefix(x.toldOfFiles(), "change b.md, open b.md, truncate b.md, write b.md, flush b.md, release b.md, "), true)
	x.await("change a.md")
	x.await("change sub/unseen.md")

	x.checkOut("a.md", "parted")
	equal(t, x.read("b.md"), "new")
	equal(t, x.read("a.md"), "parted")
}

func TestAnUnnamedFileBecomesANoteWhenLinked(t *testing.T) {
	x := mounted(t)
	f := x.open("", os.O_WRONLY|unix.O_TMPFILE)
	must(t, unix.Linkat(unix.AT_FDCWD, file(f.Fd()).link(), unix.AT_FDCWD, x.path("a.md"), unix.AT_SYMLINK_FOLLOW))
	fmt.Fprint(f, "text")
	f.Close()
	equal(t, x.toldOfFiles(), "change a.md, change a.md")
	equal(t, x.read("a.md"), "text")
}

func TestAnUnlinkedFileWorksWhileOpen(t *testing.T) {
	x := mounted(t)
	equal(t, x.run(`exec 3<>a.md; rm a.md; echo text >&3; chmod 600 /dev/fd/3; cat /dev/fd/3; stat -Lc '%h %a' /dev/fd/3`), "text\n0 600\n")
}

func TestModesAndTimesAreTheCallers(t *testing.T) {
	x := mounted(t)
	x.run(`umask 0; echo > a.md; mkdir sub; mkfifo pipe; touch -d @1000 a.md; touch -a -d @2000 a.md`)
	equal(t, x.run(`cd `+x.under+`/; stat -c %a a.md sub pipe; stat -c '%Y %X' a.md`), "666\n777\n666\n1000 2000\n")
	equal(t, x.stat("a.md").ModTime(), time.Unix(1000, 0))
}

func TestPermissionsHold(t *testing.T) {
	x := mounted(t, "a.md", "text")
	must(t, os.Chmod(x.path("a.md"), 0o444))
	for _, mode := range []uint32{unix.R_OK, unix.W_OK, unix.X_OK} {
		equal(t, unix.Access(x.path("a.md"), mode), unix.Access(x.under+"/a.md", mode))
	}
	equal(t, os.IsPermission(os.WriteFile(x.path("a.md"), nil, 0)), os.Geteuid() != 0)
}

func TestRenameFlags(t *testing.T) {
	x := mounted(t, "a.md", "one", "b.md", "two")
	rename := func(flags uint) error {
		return unix.Renameat2(unix.AT_FDCWD, x.path("a.md"), unix.AT_FDCWD, x.path("b.md"), flags)
	}
	equal(t, rename(unix.RENAME_NOREPLACE), error(unix.EEXIST))
	must(t, rename(unix.RENAME_EXCHANGE))
	equal(t, x.read("a.md")+x.read("b.md"), "twoone")
	equal(t, x.toldOfFiles(), "rename a.md b.md, read a.md, read b.md")
	equal(t, x.all()[0].Exchange, true)
}

func TestLocksExclude(t *testing.T) {
	x := mounted(t, "a.md", "text")
	first, second := x.open("a.md", os.O_RDWR), x.open("a.md", os.O_RDWR)
	must(t, unix.Flock(int(first.Fd()), unix.LOCK_EX))
	equal(t, unix.Flock(int(second.Fd()), unix.LOCK_EX|unix.LOCK_NB), error(unix.EWOULDBLOCK))
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	must(t, unix.FcntlFlock(first.Fd(), unix.F_SETLK, &lock))
	equal(t, unix.FcntlFlock(second.Fd(), unix.F_OFD_SETLK, &lock), error(unix.EAGAIN))
	first.Close()
	must(t, unix.Flock(int(second.Fd()), unix.LOCK_EX))
	must(t, unix.FcntlFlock(second.Fd(), unix.F_OFD_SETLK, &lock))
}

// writeMapped stores into a mapping after closing a file that was opened for appending.
func writeMapped(args []string) error {
	f, err := os.OpenFile(args[0], os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	mapped, err := unix.Mmap(int(f.Fd()), 0, 3, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	f.Close()
	copy(mapped, "new")
	return unix.Munmap(mapped)
}

func TestAMappedWriteComesBeforeTheRelease(t *testing.T) {
	x := mounted(t, "a.md", "old text")
	argv := role("mmap", x.path("a.md"))
	must(t, exec.Command(argv[0], argv[1:]...).Run())
	equal(t, x.toldOfFiles(), "open a.md, flush a.md, write a.md, release a.md")
	equal(t, x.run("cat "+x.under+"/a.md"), "new text")
	equal(t, x.all()[2].By, x.all()[0].By)
}

func TestStagedFilesAreHiddenAndTheirNamesRefused(t *testing.T) {
	equal(t, sync.IsStaged(stagedName), true)
	x := mounted(t, stagedName, "secret", "a.md", "text")
	equal(t, x.list(""), "a.md")
	_, err := os.Stat(x.path(stagedName))
	equal(t, os.IsNotExist(err), true)
	equal(t, os.IsPermission(os.WriteFile(x.path(stagedName), nil, 0o644)), true)
	equal(t, os.IsPermission(os.Rename(x.path("a.md"), x.path(stagedName))), true)
}

func TestAFolderSwappedForASymlinkLeadsNowhere(t *testing.T) {
	x := mounted(t, "sub/a.md", "text")
	sub, outside := x.open("sub", os.O_RDONLY), t.TempDir()
	must(t, os.Rename(x.under+"/sub", x.under+"/moved"))
	must(t, os.Symlink(outside, x.under+"/sub"))
	_, err := unix.Openat(int(sub.Fd()), "b.md", unix.O_CREAT|unix.O_WRONLY, 0o644)
	equal(t, err != nil, true)
	left, _ := os.ReadDir(outside)
	equal(t, len(left), 0)
}

func TestNodesAndDescriptorsStayFlat(t *testing.T) {
	x := mounted(t)
	descriptors := func() int {
		x.quiesce()
		open, _ := os.ReadDir("/proc/self/fd")
		return len(open) - x.count(func(f *filesystem) int { return f.callers.known.Len() })
	}
	before := descriptors()
	for i := range 500 {
		x.write("new", fmt.Sprint(i))
		must(t, os.Rename(x.path("new"), x.path("a.md")))
		x.checkOut("b.md", fmt.Sprint(i))
		equal(t, x.read("b.md"), fmt.Sprint(i))
	}
	eventually(t, "the descriptors are closed", func() bool { return descriptors() <= before })
	eventually(t, "only the root and two notes are left", func() bool {
		return x.count(func(f *filesystem) int { return max(len(f.tree.nodes), len(f.tree.files)) + len(f.retries.of) }) <= 3
	})
}

func TestAnnouncingWhatIsNeitherFileNorFolderLeavesNoNode(t *testing.T) {
	x := mounted(t)
	must(t, os.Symlink("nothing", x.under+"/link"))
	must(t, unix.Mkfifo(x.under+"/pipe", 0o644))
	x.quiesce()
	for _, name := range []string{"link", "pipe"} {
		x.server.fs.announce(change{name, unix.IN_CREATE})
		must(t, os.Remove(x.path(name)))
	}
	eventually(t, "only the root is left", func() bool {
		return x.count(func(f *filesystem) int { return len(f.tree.nodes) }) == 1
	})
}

func (x *fixture) count(in func(*filesystem) int) int {
	x.server.fs.mu.Lock()
	defer x.server.fs.mu.Unlock()
	return in(x.server.fs)
}

func readAll(t *testing.T, f *os.File) string {
	text, err := io.ReadAll(f)
	must(t, err)
	return string(text)
}
