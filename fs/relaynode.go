//go:build linux

package fs

import (
	"context"
	gosync "sync"
	"sync/atomic"
	"syscall"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// secondName is the one name in a second mount's top folder.
const secondName = "memory"

// A relay is what the nodes of a second mount share.
type relay struct {
	notes    string // the first mount's path
	lastNode atomic.Uint64
	retrying gosync.Map // has the threads whose last open was answered ESTALE
}

// A relayTop lists as empty, so that whatever searches, copies or removes the folders around it passes the
// notes by.
type relayTop struct {
	gofs.Inode
	relay *relay
}

func (t *relayTop) Getattr(_ context.Context, _ gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	out.Mode, out.Nlink, out.Owner = 0o500, 2, daemonOwner
	return 0
}

func (t *relayTop) Readdir(context.Context) (gofs.DirStream, syscall.Errno) {
	return gofs.NewListDirStream(nil), 0
}

func (t *relayTop) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	if name != secondName {
		return nil, unix.ENOENT
	}
	return t.relay.lookup(ctx, &t.Inode, name, t.relay.notes, out)
}

func (r *relay) lookup(ctx context.Context, dir *gofs.Inode, name, path string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	var st syscall.Stat_t
	if err := syscall.Lstat(path, &st); err != nil {
		return nil, gofs.ToErrno(err)
	}
	out.FromStat(&st)
	child := dir.GetChild(name)
	if child == nil || child.StableAttr().Ino != st.Ino || child.Mode() != st.Mode&unix.S_IFMT {
		return r.newNode(ctx, dir, path, &st).EmbeddedInode(), 0
	}
	relayed(child.Operations()).lastPath.Store(&path)
	return child, 0
}

// newNode makes a node for one name, or a recycled inode number could send a save to another note.
func (r *relay) newNode(ctx context.Context, dir *gofs.Inode, path string, st *syscall.Stat_t) *relayNode {
	n := &relayNode{relay: r}
	n.lastPath.Store(&path)
	dir.NewInode(ctx, n, gofs.StableAttr{Mode: st.Mode, Ino: st.Ino, Gen: r.lastNode.Add(1)})
	return n
}

// A relayNode is one version of the file that has a name in the first mount.
type relayNode struct {
	gofs.Inode
	relay    *relay
	lastPath atomic.Pointer[string] // for a call that was under way when another version took the name
	files    openFiles
}

func relayed(n gofs.InodeEmbedder) *relayNode { return n.(*relayNode) }

func (n *relayNode) path() string {
	name, parent := n.Parent()
	if parent == nil || parent.IsRoot() {
		return *n.lastPath.Load()
	}
	return relayed(parent.Operations()).below(name)
}

func (n *relayNode) below(name string) string { return n.path() + "/" + name }

func (n *relayNode) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	return n.relay.lookup(ctx, &n.Inode, name, n.below(name), out)
}

// made answers a request that has tried to make a name.
func (n *relayNode) made(ctx context.Context, name string, out *fuse.EntryOut, err error) (*gofs.Inode, syscall.Errno) {
	if err != nil {
		return nil, gofs.ToErrno(err)
	}
	n.RmChild(name) // it may have been removed through the first mount, and its number used again
	return n.Lookup(ctx, name, out)
}

func (n *relayNode) Mkdir(ctx context.Context, name string, mode uint32, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	return n.made(ctx, name, out, unix.Mkdir(n.below(name), mode))
}

func (n *relayNode) Mknod(ctx context.Context, name string, mode, device uint32, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	return n.made(ctx, name, out, unix.Mknod(n.below(name), mode, int(device)))
}

func (n *relayNode) Symlink(ctx context.Context, target, name string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	return n.made(ctx, name, out, unix.Symlink(target, n.below(name)))
}

func (n *relayNode) Link(ctx context.Context, target gofs.InodeEmbedder, name string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	return n.made(ctx, name, out, unix.Link(relayed(target).path(), n.below(name)))
}

func (n *relayNode) Unlink(_ context.Context, name string) syscall.Errno {
	return gofs.ToErrno(unix.Unlink(n.below(name)))
}

func (n *relayNode) Rmdir(_ context.Context, name string) syscall.Errno {
	return gofs.ToErrno(unix.Rmdir(n.below(name)))
}

func (n *relayNode) Rename(_ context.Context, name string, dir gofs.InodeEmbedder, newName string, flags uint32) syscall.Errno {
	to, ok := dir.(*relayNode)
	if !ok {
		return unix.EXDEV
	}
	return gofs.ToErrno(unix.Renameat2(unix.AT_FDCWD, n.below(name), unix.AT_FDCWD, to.below(newName), uint(flags)))
}

func (n *relayNode) Readdir(context.Context) (gofs.DirStream, syscall.Errno) {
	return gofs.NewLoopbackDirStream(n.path())
}

// OpendirHandle lets a folder be synced, as Readdir alone would not.
func (n *relayNode) OpendirHandle(ctx context.Context, _ uint32) (gofs.FileHandle, uint32, syscall.Errno) {
	listing, errno := n.Readdir(ctx)
	return listing, 0, errno
}

func (n *relayNode) Readlink(context.Context) ([]byte, syscall.Errno) {
	target := make([]byte, unix.PathMax)
	size, err := unix.Readlink(n.path(), target)
	return target[:max(size, 0)], gofs.ToErrno(err)
}

func (n *relayNode) Statfs(_ context.Context, out *fuse.StatfsOut) syscall.Errno {
	var st syscall.Statfs_t
	err := syscall.Statfs(n.path(), &st)
	out.FromStatfsT(&st)
	return gofs.ToErrno(err)
}

func (n *relayNode) Getattr(ctx context.Context, f gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	if open, ok := f.(*relayFile); ok {
		return open.Getattr(ctx, out)
	}
	var st syscall.Stat_t
	err := syscall.Lstat(n.path(), &st)
	out.FromStat(&st)
	out.Ino = n.StableAttr().Ino
	return gofs.ToErrno(err)
}

func (n *relayNode) Setattr(ctx context.Context, f gofs.FileHandle, in *fuse.SetAttrIn, out *fuse.AttrOut) syscall.Errno {
	if open, ok := f.(*relayFile); ok {
		return open.Setattr(ctx, in, out)
	}
	target, err := n.pin()
	if err != nil {
		return gofs.ToErrno(err)
	}
	defer target.close()
	if size, ok := in.GetSize(); ok {
		err = unix.Truncate(n.path(), int64(size))
	}
	if err == nil {
		err = setMetadata(target, in)
	}
	if err == nil {
		out.Attr, err = target.attr()
	}
	return gofs.ToErrno(err)
}

// pin opens the node without reading it. The kernel does not say whether a change of mode or time came by
// a descriptor or by the name, so an open file comes first: another version may have the name by now.
func (n *relayNode) pin() (file, error) {
	if open, ok := n.files.pin(); ok {
		return open, nil
	}
	fd, err := unix.Open(n.path(), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return file(fd), err
}
