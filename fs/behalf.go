//go:build linux

package fs

import (
	"bytes"
	"fmt"
	"runtime"
	"strconv"
	"unsafe"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// The vault judges a save by who makes it, and the first mount sees only the relay. So for the length of a
// call, the relay's thread is named after the thread that it acts for. The first mount reads each caller's
// name in any case.

// A threadName is at most 15 bytes, and a thread's number at most 7 digits.
type threadName [16]byte

const behalfPrefix = "ohmem>"

// actFor names this thread after another until done is called.
func actFor(caller uint32) (done func()) {
	runtime.LockOSThread()
	var own, name threadName
	copy(name[:], fmt.Sprint(behalfPrefix, caller))
	own.prctl(unix.PR_GET_NAME)
	name.prctl(unix.PR_SET_NAME)
	return func() {
		own.prctl(unix.PR_SET_NAME)
		runtime.UnlockOSThread()
	}
}

func (n *threadName) prctl(option uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, option, uintptr(unsafe.Pointer(n)), 0) // it fails only for a bad address
}

// actsFor returns the thread that a name stands for, if actFor gave it.
func (n threadName) actsFor() (thread, bool) {
	number, ok := bytes.CutPrefix(n[:], []byte(behalfPrefix))
	if !ok {
		return unknownThread, false
	}
	t, err := strconv.ParseUint(string(bytes.TrimRight(number, "\n\x00")), 10, 32)
	return thread(t), err == nil
}

// onBehalf passes on, in its caller's name, each request whose sender the first mount tells the vault of.
type onBehalf struct{ fuse.RawFileSystem }

func (b onBehalf) Open(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Open(cancel, in, out)
}

func (b onBehalf) Create(cancel <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Create(cancel, in, name, out)
}

func (b onBehalf) Write(cancel <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	defer actFor(in.Pid)()
	if in.Flags&unix.O_APPEND != 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
		in.Offset = atEnd
	}
	return b.RawFileSystem.Write(cancel, in, data)
}

// Writev has go-fuse call Write instead.
func (onBehalf) Writev(<-chan struct{}, *fuse.WriteIn, [][]byte) (uint32, fuse.Status) {
	return 0, fuse.ENOSYS
}

func (b onBehalf) Fallocate(cancel <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Fallocate(cancel, in)
}

func (b onBehalf) SetAttr(cancel <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.SetAttr(cancel, in, out)
}

func (b onBehalf) Mknod(cancel <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Mknod(cancel, in, name, out)
}

func (b onBehalf) Mkdir(cancel <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Mkdir(cancel, in, name, out)
}

func (b onBehalf) Symlink(cancel <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Symlink(cancel, in, target, name, out)
}

func (b onBehalf) Link(cancel <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Link(cancel, in, name, out)
}

func (b onBehalf) Unlink(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Unlink(cancel, in, name)
}

func (b onBehalf) Rmdir(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Rmdir(cancel, in, name)
}

func (b onBehalf) Rename(cancel <-chan struct{}, in *fuse.RenameIn, from, to string) fuse.Status {
	defer actFor(in.Pid)()
	return b.RawFileSystem.Rename(cancel, in, from, to)
}
