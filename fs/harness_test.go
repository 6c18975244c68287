//go:build linux

package fs

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	gosync "sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ohmem/sync"
)

const (
	patience   = 20 * time.Second
	stagedName = ".ohmem-0123456789abcdef0123456789abcdef"
)

var allowOther = flag.Bool("allow-other", false, "mount with Options.AllowOther")

// roles are the other processes that the test binary can be.
var roles = map[string]func(args []string) error{
	"guard":  func([]string) error { return Guard() },
	"relay":  func([]string) error { return Relay() },
	"daemon": runDaemon,
	"mmap":   writeMapped,
	"user":   runAsUser,
	"work":   runWorkload,
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		if Available() != nil && os.Getenv("CI") != "true" {
			_ = flag.Set("test.skip", "^Example") // which cannot skip itself
		}
		os.Exit(m.Run())
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	unix.Exit(0) // os.Exit sleeps for a second under the race detector
}

func role(name string, args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, name}, args...)
}

// A recorder is a vault that lists what it is told.
type recorder struct {
	mu      gosync.Mutex
	ops     []sync.Op
	refusal error
	changed func([]string)
}

func (r *recorder) Do(op sync.Op, act func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.refusal
	if err == nil && act != nil {
		err = act()
	}
	if err == nil {
		r.ops = append(r.ops, op)
	}
	return err
}

func (r *recorder) Attach(changed func([]string)) (func(), error) {
	r.changed = changed
	return func() {}, nil
}

func (r *recorder) locked(act func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	act()
}

func (r *recorder) all() (ops []sync.Op) {
	r.locked(func() { ops = slices.Clone(r.ops) })
	return ops
}

var kindNames = map[sync.OpKind]string{
	sync.OpRead: "read", sync.OpOpen: "open", sync.OpWrite: "write", sync.OpTruncate: "truncate", sync.OpFlush: "flush",
	sync.OpFsync: "fsync", sync.OpRelease: "release", sync.OpUnlink: "unlink", sync.OpRename: "rename", sync.OpChange: "change",
}

// told lists the operations as "kind path [to]".
func (r *recorder) told() (lines []string) {
	for _, op := range r.all() {
		lines = append(lines, strings.TrimSpace(kindNames[op.Kind]+" "+op.Path+" "+op.To))
	}
	return lines
}

// A fixture is a mount with a way to bypass it.
type fixture struct {
	testing.TB
	*recorder
	server *Server
	dir    string
	under  string
}

func need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unmounted(t testing.TB) *fixture {
	need(t, Available())
	x := &fixture{TB: t, recorder: &recorder{}, dir: filepath.Join(t.TempDir(), "a project", "memory")}
	must(t, os.MkdirAll(x.dir, 0o755))
	held, err := os.Open(x.dir)
	must(t, err)
	t.Cleanup(func() { held.Close() })
	x.under = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), held.Fd())
	return x
}

// mounted starts with files given as name, text, name, text.
func mounted(t testing.TB, files ...string) *fixture {
	x := unmounted(t)
	for pair := range slices.Chunk(files, 2) {
		x.writeUnder(pair[0], pair[1])
	}
	x.mount(x.recorder)
	return x
}

func (x *fixture) mount(v vault) {
	var err error
	x.server, err = mount(v, x.dir, Options{Guard: role("guard"), Relay: role("relay"), AllowOther: *allowOther})
	must(x, err)
	x.Cleanup(func() {
		must(x, x.server.Unmount(true))
		x.server.Wait()
	})
	// These tests use the mount from the process that serves it. Go's poller would then ask about
	// each file while blocking the scheduler, so the kernel learns here that there is no polling.
	fd, err := unix.Open(x.path(".go-fuse-epoll-hack"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	must(x, err)
	defer unix.Close(fd)
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
}

func (x *fixture) path(name string) string { return x.dir + "/" + name }

func (x *fixture) writeUnder(name, text string) {
	must(x, os.MkdirAll(x.under+"/"+filepath.Dir(name), 0o755))
	must(x, os.WriteFile(x.under+"/"+name, []byte(text), 0o644))
}

func (x *fixture) write(name, text string) {
	x.Helper()
	must(x, os.WriteFile(x.path(name), []byte(text), 0o644))
}

func (x *fixture) read(name string) string {
	text, err := os.ReadFile(x.path(name))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (x *fixture) open(name string, flags int) *os.File {
	x.Helper()
	f, err := os.OpenFile(x.path(name), flags, 0o644)
	must(x, err)
	x.Cleanup(func() { f.Close() })
	return f
}

func (x *fixture) stat(name string) os.FileInfo {
	x.Helper()
	info, err := os.Lstat(x.path(name))
	must(x, err)
	return info
}

func (x *fixture) list(name string) string {
	x.Helper()
	entries, err := os.ReadDir(x.path(name))
	must(x, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return strings.Join(names, " ")
}

// checkOut replaces a note the way a vault does.
func (x *fixture) checkOut(name, text string) {
	x.locked(func() {
		x.writeUnder(stagedName, text)
		must(x, os.MkdirAll(x.under+"/"+filepath.Dir(name), 0o755))
		must(x, os.Rename(x.under+"/"+stagedName, x.under+"/"+name))
	})
	x.changed([]string{name})
}

func (x *fixture) checkOutRemoval(names ...string) {
	for _, name := range names {
		x.locked(func() { must(x, os.Remove(x.under+"/"+name)) })
	}
	x.changed(names)
}

// shell prepares a script to run in the mount.
func (x *fixture) shell(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	x.Cleanup(cancel)
	return exec.CommandContext(ctx, "sh", "-ec", `cd "$0"; `+script, x.dir)
}

func (x *fixture) run(script string) string {
	x.Helper()
	out, err := x.shell(script).CombinedOutput()
	if err != nil {
		x.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (x *fixture) await(op string) {
	x.Helper()
	eventually(x, "the vault hears of "+op, func() bool { return slices.Contains(x.told(), op) })
}

// quiesce returns once all handles are released and all events so far have been passed on.
func (x *fixture) quiesce() {
	x.Helper()
	eventually(x, "all handles are released", func() bool {
		for range x.server.fs.handles.Range {
			return false
		}
		return true
	})
	x.catchUp()
}

// catchUp returns once all events so far have been passed on. A write under the mount takes several
// system calls, so the first report of it may describe only the first of them.
func (x *fixture) catchUp() {
	x.Helper()
	marker := fmt.Sprint("marker", time.Now().UnixNano())
	must(x, os.Symlink("nothing", x.under+"/"+marker))
	must(x, os.Remove(x.under+"/"+marker))
	x.await("change " + marker)
}

// toldOfFiles leaves out catchUp's markers.
func (x *fixture) toldOfFiles() string {
	x.quiesce()
	return strings.Join(slices.DeleteFunc(x.told(), func(op string) bool { return strings.Contains(op, "marker") }), ", ")
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
