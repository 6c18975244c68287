//go:build linux

package fs

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// A thread is the sender of a request.
type thread uint32

// unknownThread is the kernel itself, or a process outside our pid namespace.
const unknownThread thread = 0

func threadOf(in *fuse.InHeader) thread { return thread(in.Pid) }

// callers finds the process behind a request, and remembers the latest few.
type callers struct {
	known *simplelru.LRU[thread, caller]
}

// A caller keeps its thread's comm file open. One read of that tells whether the rest still holds:
// it fails once the thread is gone, whoever has the number now, and its text changes with exec.
type caller struct {
	process sync.Process
	comm    file
	text    threadName
}

func newCallers() *callers {
	const size = 32
	known, _ := simplelru.NewLRU(size, func(_ thread, c caller) { c.comm.close() }) // fails only for a size below 1
	return &callers{known}
}

func (cs *callers) close() { cs.known.Purge() }

func (cs *callers) of(in *fuse.InHeader) sync.Process {
	p, _ := cs.behind(in)
	return p
}

// behind believes a thread that says it acts for another only if it is this user's, as the relay is.
func (cs *callers) behind(in *fuse.InHeader) (_ sync.Process, relayed bool) {
	c := cs.find(threadOf(in))
	if other, ok := c.text.actsFor(); ok && in.Uid == daemonOwner.Uid {
		return cs.find(other).process, true
	}
	return c.process, false
}

func (cs *callers) find(t thread) caller {
	if t == unknownThread {
		return caller{}
	}
	if c, ok := cs.known.Get(t); ok {
		if text, err := c.read(); err == nil && text == c.text {
			return c
		}
		cs.known.Remove(t)
	}
	c, err := identify(t)
	if err != nil {
		return caller{}
	}
	cs.known.Add(t, c)
	return c
}

func (c caller) read() (text threadName, err error) {
	_, err = unix.Pread(int(c.comm), text[:], 0)
	return text, err
}

func identify(t thread) (c caller, err error) {
	comm, err := unix.Open(fmt.Sprintf("/proc/%d/comm", t), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return c, err
	}
	c.comm = file(comm)
	c.text, err = c.read()
	if err == nil {
		c.process, err = processOf(t)
	}
	if err != nil {
		c.comm.close()
	}
	return c, err
}

func processOf(t thread) (p sync.Process, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", t))
	if err != nil {
		return p, err
	}
	_, tgid, _ := strings.Cut(string(status), "\nTgid:")
	if _, err := fmt.Sscan(tgid, &p.PID); err != nil {
		return p, err
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID))
	if err != nil {
		return p, err
	}
	const startField = 19 // counted from after the name, which may hold anything
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[to+1:]))
	if from < 0 || len(fields) <= startField {
		return p, unix.ESRCH
	}
	cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.PID)) // the short name will do
	p.Name = programName(string(stat[from+1:to]), strings.Split(string(cmdline), "\x00"))
	p.Start, err = strconv.ParseUint(fields[startField], 10, 64)
	return p, err
}

// programName is what the user typed. The kernel's short name is right for scripts, but it is cut
// at 15 bytes and some runtimes overwrite it, so it counts only as far as the arguments confirm it.
func programName(short string, args []string) string {
	const cutAt = 15
	for _, arg := range args[:min(len(args), 3)] { // an interpreter, its option, the script
		if base := path.Base(arg); base == short || len(short) == cutAt && strings.HasPrefix(base, short) {
			return base
		}
	}
	title := strings.Fields(path.Base(args[0]))
	if args[0] == "" || len(title) == 0 {
		return short
	}
	return strings.Trim(title[0], "-:")
}
