//go:build linux

package fs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	gosync "sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/sync"
)

func TestACheckOutShowsAtOnce(t *testing.T) {
	x := mounted(t, "a.md", "")
	for i := range 100 {
		text, name := strings.Repeat("x", i%7)+strconv.Itoa(i), fmt.Sprintf("sub%d/new.md", i)
		x.checkOut("a.md", text)
		equal(t, x.stat("a.md").Size(), int64(len(text)))
		equal(t, x.read("a.md"), text)
		x.checkOut(name, text)
		equal(t, x.list(""), fmt.Sprint("a.md sub", i))
		equal(t, x.read(name), text)
		x.checkOutRemoval(name, fmt.Sprint("sub", i))
		equal(t, x.list(""), "a.md")
		_, err := os.Stat(x.path(name))
		equal(t, os.IsNotExist(err), true)
	}
}

func TestARecycledInodeNumberIsAnotherFile(t *testing.T) {
	x := mounted(t, "a.md", "first")
	equal(t, x.read("a.md"), "first")
	x.quiesce()
	x.changed = func([]string) {}
	x.checkOut("a.md", "other")
	x.checkOut("a.md", "the third and longest")
	equal(t, x.read("a.md"), "the third and longest")
}

func TestAnOpenNoteKeepsItsVersion(t *testing.T) {
	x := mounted(t, "a.md", "old", "b.md", "old")
	replaced, removed := x.open("a.md", os.O_RDONLY), x.open("b.md", os.O_RDONLY)
	x.checkOut("a.md", "newer")
	x.checkOutRemoval("b.md")
	equal(t, x.stat("a.md").Size(), 5)
	_, err := os.Stat(x.path("b.md"))
	equal(t, os.IsNotExist(err), true)
	info, err := replaced.Stat()
	must(t, err)
	equal(t, info.Size(), 3)
	equal(t, readAll(t, replaced)+readAll(t, removed), "oldold")
}

// version is one letter repeated, to a length that the letter tells.
func version(i int) string { return strings.Repeat(string(rune('a'+i%26)), 1+i%26*5%26*700) }

// readVersions has three readers check, until they are stopped, that a.md is there and is one whole version.
func (x *fixture) readVersions(t *testing.T) (stop func()) {
	var stopped atomic.Bool
	var readers gosync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for !stopped.Load() && !t.Failed() {
				if text := x.read("a.md"); text == "" || text != version(int(text[0]-'a')) {
					t.Errorf("read %d bytes: %.150q", len(text), text)
				}
				_, err := os.Stat(x.path("a.md"))
				equal(t, err, nil)
				equal(t, unix.Access(x.path("a.md"), unix.R_OK), nil)
			}
		})
	}
	return func() { stopped.Store(true); readers.Wait() }
}

func TestLoopingReadersAlwaysGetOneWholeVersion(t *testing.T) {
	for name, replace := range map[string]func(*fixture, string){
		"check-out": func(x *fixture, text string) { x.checkOut("a.md", text) },
		"rename": func(x *fixture, text string) {
			x.write("new", text)
			must(x, os.Rename(x.path("new"), x.path("a.md")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := mounted(t, "a.md", version(0))
			defer x.readVersions(t)()
			for i := range 200 {
				replace(x, version(i))
			}
		})
	}
}

// A measurer is a vault that knows how long the note was when it was last opened to read.
type measurer struct {
	*fixture
	atOpen atomic.Int64
}

func (v *measurer) Do(op sync.Op, act func() error) error {
	if info, err := os.Stat(v.under + "/a.md"); op.Kind == sync.OpRead && err == nil {
		v.atOpen.Store(info.Size())
	}
	return v.recorder.Do(op, act)
}

// The vault itself appends under the mount, for a program whose file has been replaced.
func TestAReaderGetsEveryAppendThatCameBeforeItsOpen(t *testing.T) {
	for _, where := range []string{"through the mount", "under it"} {
		t.Run(where, func(t *testing.T) {
			x := unmounted(t)
			x.writeUnder("a.md", "")
			vault := &measurer{fixture: x}
			x.mount(vault)
			const appends = 2000
			var appender gosync.WaitGroup
			defer appender.Wait()
			appender.Go(func() {
				for range appends {
					if where == "under it" {
						appendByte(t, x.under+"/a.md")
						x.server.fs.invalidate([]change{{path: "a.md"}})
					} else {
						appendByte(t, x.path("a.md"))
					}
				}
			})
			for vault.atOpen.Load() < appends && !t.Failed() {
				f := x.open("a.md", os.O_RDONLY)
				got := int64(len(readAll(t, f)))
				if info, err := f.Stat(); err == nil {
					got = min(got, info.Size())
				}
				if want := vault.atOpen.Load(); got < want {
					t.Errorf("the reader got %d of %d appends", got, want)
				}
				must(t, f.Close())
			}
		})
	}
}

func appendByte(t *testing.T, file string) {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = f.WriteString("x")
		err = errors.Join(err, f.Close())
	}
	equal(t, err, nil)
}

// An overtaker is a vault that replaces the note just before each time it is opened.
type overtaker struct {
	*fixture
	versions int
}

func (o *overtaker) Do(op sync.Op, act func() error) error {
	if op.Kind == sync.OpRead || op.Kind == sync.OpOpen {
		o.versions++
		o.writeUnder(stagedName, fmt.Sprint("version ", o.versions))
		must(o, os.Rename(o.under+"/"+stagedName, o.under+"/"+op.Path))
	}
	return o.recorder.Do(op, act)
}

func TestAnOpenThatIsAlwaysOvertakenGetsTheNewestVersion(t *testing.T) {
	x := unmounted(t)
	x.writeUnder("a.md", "version 0")
	o := &overtaker{fixture: x}
	x.mount(o)
	text := x.read("a.md")
	equal(t, text, fmt.Sprint("version ", x.count(func(*filesystem) int { return o.versions })))
	x.server.fs.invalidate([]change{{path: "a.md"}})
	x.writeUnder(stagedName, "unseen")
	must(t, os.Rename(x.under+"/"+stagedName, x.under+"/a.md"))
	x.write("a.md", "mine")
	equal(t, x.run("cat "+x.under+"/a.md"), "mine")
}

func TestWritesRoundTheMountAreReportedAndSeen(t *testing.T) {
	x := mounted(t, "sub/a.md", "old", "b.md", "old")
	held := x.open("sub/a.md", os.O_RDONLY)
	equal(t, x.read("sub/a.md")+x.list("sub"), "olda.md")
	x.writeUnder("sub/a.md", "newer")
	x.await("change sub/a.md")
	x.catchUp()
	equal(t, x.stat("sub/a.md").Size(), 5)
	equal(t, readAll(t, held), "newer")

	must(t, os.Remove(x.under+"/b.md"))
	x.await("change b.md")
	x.writeUnder("x/y/c.md", "text")
	x.await("change x")
	x.catchUp() // or d.md could be reported as a part of the new folder x/y
	x.writeUnder("x/y/d.md", "text")
	x.await("change x/y/d.md")
	equal(t, x.list(""), "sub x")

	must(t, os.Rename(x.path("x"), x.path("z")))
	x.writeUnder("z/y/e.md", "text")
	x.await("change z/y/e.md")
	must(t, os.Rename(x.under+"/sub", x.under+"/moved"))
	x.await("change moved")
	_, err := os.Stat(x.path("sub"))
	equal(t, os.IsNotExist(err), true)
	equal(t, x.read("moved/a.md"), "newer")
}

func TestAWriteRoundTheMountChangesEveryHardLink(t *testing.T) {
	x := unmounted(t)
	x.writeUnder("a.md", "old")
	must(t, os.Link(x.under+"/a.md", x.under+"/b.md"))
	x.mount(x.recorder)
	x.writeUnder("a.md", "new")
	x.await("change b.md")
}

func TestAnOverflowOfEventsChangesEverything(t *testing.T) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	events, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	x := mounted(t, "a", "", "b", "", "note.md", "old")
	equal(t, x.read("note.md"), "old")
	x.count(func(*filesystem) int { // which stalls the watcher
		for i := range events + 1 {
			must(t, os.Chmod(x.under+"/"+"ab"[i%2:][:1], 0o644))
		}
		x.writeUnder("note.md", "newer")
		return 0
	})
	x.await("change")
	equal(t, x.stat("note.md").Size(), 5)
}

// An editor watches paths in the mount.
type editor struct {
	*fixture
	inotify int
	heard   []string
}

func (x *fixture) watch(names ...string) *editor {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	must(x, err)
	x.Cleanup(func() { unix.Close(fd) })
	for _, name := range names {
		_, err := unix.InotifyAddWatch(fd, x.path(name), unix.IN_MODIFY|unix.IN_CREATE|unix.IN_DELETE|unix.IN_DELETE_SELF)
		must(x, err)
	}
	return &editor{fixture: x, inotify: fd}
}

func (e *editor) hears(events uint32, name string) {
	e.Helper()
	want, buf := fmt.Sprintf("%#x %s", events, name), make([]byte, 4096)
	eventually(e, "the editor hears "+want, func() bool {
		n, _ := unix.Read(e.inotify, buf)
		for rest := buf[:max(n, 0)]; len(rest) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := strings.TrimRight(string(rest[unix.SizeofInotifyEvent:end]), "\x00")
			e.heard = append(e.heard, fmt.Sprintf("%#x %s", binary.NativeEndian.Uint32(rest[4:]), name))
			rest = rest[end:]
		}
		return slices.Contains(e.heard, want)
	})
}

func TestEditorsHearOfIncomingChanges(t *testing.T) {
	x := mounted(t, "a.md", "old", "seen.md", "old", "unseen.md", "old", "sub/b.md", "old")
	x.stat("seen.md")
	e := x.watch("", "sub", "a.md")
	x.checkOut("a.md", "new")
	written, err := os.Stat(x.under + "/a.md")
	must(t, err)
	e.hears(unix.IN_MODIFY, "a.md")
	e.hears(unix.IN_MODIFY, "")
	e.hears(unix.IN_DELETE_SELF, "")
	x.checkOut("sub/new.md", "new")
	e.hears(unix.IN_CREATE, "new.md")
	x.checkOut("folder/c.md", "new")
	e.hears(unix.IN_CREATE|unix.IN_ISDIR, "folder")
	x.checkOutRemoval("seen.md", "unseen.md", "folder/c.md", "folder")
	e.hears(unix.IN_DELETE, "seen.md")
	e.hears(unix.IN_DELETE, "unseen.md")
	e.hears(unix.IN_DELETE|unix.IN_ISDIR, "folder")
	x.writeUnder("sub/b.md", "round")
	e.hears(unix.IN_MODIFY, "b.md")

	equal(t, x.list("")+" "+x.list("sub"), "a.md sub b.md new.md")
	now, err := os.Stat(x.under + "/a.md")
	must(t, err)
	equal(t, now.ModTime(), written.ModTime())
	for _, op := range x.all() {
		equal(t, op, sync.Op{Kind: sync.OpChange, Path: op.Path})
	}
}

func TestEditorsHearOfTheirNoteAndTheEndOfAFlood(t *testing.T) {
	x := mounted(t, "a.md", "old")
	x.stat("a.md")
	e := x.watch("")
	for i := range 10 * flood {
		x.writeUnder(fmt.Sprint(i, ".md"), "new")
		if i == flood {
			x.checkOut("a.md", "new")
		}
	}
	x.checkOut("last.md", "new")
	e.hears(unix.IN_MODIFY, "a.md")
	e.hears(unix.IN_CREATE, "last.md")
}

func TestTheGuardsCallsNeverReachTheDisk(t *testing.T) {
	x := mounted(t, "a.md", "text", "sub/b.md", "text")
	for _, path := range []string{"a.md", "sub", "missing"} {
		for v := range removeFolder + 1 {
			x.server.fs.guard.ask(order{v, path})
		}
	}
	equal(t, x.toldOfFiles(), "")
	equal(t, x.list("")+" "+x.read("a.md")+" "+x.read("sub/b.md"), "a.md sub text text")

	inside := x.open("", os.O_RDONLY)
	defer inside.Close()
	must(t, x.server.Unmount(true))
	x.server.fs.guard.ask(order{removeFile, "a.md"})
	equal(t, x.read("a.md"), "text")
}
