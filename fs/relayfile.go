//go:build linux

package fs

import (
	"context"
	"math"
	"os"
	"slices"
	gosync "sync"
	"syscall"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// lockPause is how often a wait for a lock asks again. A blocking call could not end with its caller.
const lockPause = 5 * time.Millisecond

// atEnd is the offset that stands for an append, since go-fuse does not pass on a write's flags.
const atEnd = math.MaxInt64

// A relayFile is a file that is open in the first mount for a user of the second.
type relayFile struct {
	*gofs.LoopbackFile
	node *relayNode
	fd   file
	stat syscall.Stat_t // when it was opened

	writing gosync.Mutex
}

func openRelayed(path string, flags, mode uint32) (*relayFile, error) {
	const passed = unix.O_ACCMODE | unix.O_APPEND | unix.O_TRUNC | unix.O_CREAT | unix.O_EXCL | unix.O_SYNC
	fd, err := unix.Open(path, int(flags&passed)|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode)
	if err != nil {
		return nil, err
	}
	f := &relayFile{fd: file(fd)}
	if err := syscall.Fstat(fd, &f.stat); err != nil {
		f.fd.close()
		return nil, err
	}
	f.LoopbackFile = gofs.NewLoopbackFileFromOS(os.NewFile(uintptr(fd), ""))
	return f, nil
}

// Open gets whichever version has the name now. A reader whose fstat would then describe the version that
// others have open is sent back for another node, once, since the kernel tries only twice.
func (n *relayNode) Open(ctx context.Context, flags uint32) (gofs.FileHandle, uint32, syscall.Errno) {
	caller, _ := fuse.FromContext(ctx)
	_, retried := n.relay.retrying.LoadAndDelete(caller.Pid)
	f, err := openRelayed(n.path(), flags, 0)
	if err != nil {
		return nil, 0, gofs.ToErrno(err)
	}
	f.node = n
	if mixed := n.files.add(f); mixed && !retried && flags&(unix.O_ACCMODE|unix.O_TRUNC) == unix.O_RDONLY {
		n.relay.retrying.Store(caller.Pid, true)
		_ = f.Release(ctx) // nothing was written
		return nil, 0, unix.ESTALE
	}
	return f, fuse.FOPEN_DIRECT_IO, 0
}

func (n *relayNode) Create(ctx context.Context, name string, flags, mode uint32, out *fuse.EntryOut) (*gofs.Inode, gofs.FileHandle, uint32, syscall.Errno) {
	f, err := openRelayed(n.below(name), flags|unix.O_CREAT, mode)
	if err != nil {
		return nil, nil, 0, gofs.ToErrno(err)
	}
	out.FromStat(&f.stat)
	f.node = n.relay.newNode(ctx, &n.Inode, n.below(name), &f.stat)
	f.node.files.add(f)
	return &f.node.Inode, f, fuse.FOPEN_DIRECT_IO, 0
}

// Write sets O_APPEND anew each time: a program can change it, and it does not apply to a mapped page.
func (f *relayFile) Write(ctx context.Context, data []byte, offset int64) (uint32, syscall.Errno) {
	f.writing.Lock()
	defer f.writing.Unlock()
	flags := 0
	if offset == atEnd {
		flags, offset = unix.O_APPEND, 0
	}
	if _, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETFL, flags); err != nil {
		return 0, gofs.ToErrno(err)
	}
	return f.LoopbackFile.Write(ctx, data, offset)
}

func (f *relayFile) Getattr(ctx context.Context, out *fuse.AttrOut) syscall.Errno {
	errno := f.LoopbackFile.Getattr(ctx, out)
	out.Ino = f.node.StableAttr().Ino
	return errno
}

func (f *relayFile) Release(ctx context.Context) syscall.Errno {
	f.node.files.remove(f)
	return f.LoopbackFile.Release(ctx)
}

func (f *relayFile) Setlkw(ctx context.Context, owner uint64, lock *fuse.FileLock, flags uint32) syscall.Errno {
	for {
		if errno := f.Setlk(ctx, owner, lock, flags); errno != unix.EAGAIN {
			return errno
		}
		select {
		case <-ctx.Done():
			return unix.EINTR
		case <-time.After(lockPause):
		}
	}
}

// PassthroughFd declines, since only calls that the relay makes carry their caller's name.
func (*relayFile) PassthroughFd() (int, bool) { return 0, false }

// Ioctl declines, as the first mount does.
func (*relayFile) Ioctl(context.Context, uint32, uint64, []byte, []byte) (int32, syscall.Errno) {
	return 0, unix.ENOTTY
}

// openFiles are those of one node.
type openFiles struct {
	mu  gosync.Mutex
	all []*relayFile
}

// add reports whether another version of the file is among them.
func (o *openFiles) add(f *relayFile) (mixed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.all = append(o.all, f)
	return slices.ContainsFunc(o.all, func(other *relayFile) bool { return other.stat.Ino != f.stat.Ino })
}

func (o *openFiles) remove(f *relayFile) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.all = without(o.all, f)
}

// pin returns a descriptor of the caller's own for one of them, if there are any.
func (o *openFiles) pin() (file, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.all) == 0 {
		return 0, false
	}
	pinned, err := o.all[0].fd.reopen(unix.O_PATH)
	return pinned, err == nil
}
