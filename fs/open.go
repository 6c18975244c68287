//go:build linux

package fs

import (
	"errors"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// An opening is what a process asked of open.
type opening struct {
	flags   int
	makes   creation // with O_CREAT or O_TMPFILE
	writes  bool
	by      sync.Process
	relayed bool // it came through the second mount
}

func (f *filesystem) opening(in *fuse.InHeader, flags uint32) opening {
	o := opening{flags: int(flags) & (unix.O_ACCMODE | unix.O_APPEND | unix.O_TRUNC)}
	o.by, o.relayed = f.callers.behind(in)
	o.writes = o.flags&^unix.O_APPEND != unix.O_RDONLY
	return o
}

// early is the opening that stands in for o until the kernel is handed the file. It truncates nothing.
func (o opening) early() opening {
	return opening{flags: o.flags &^ unix.O_TRUNC, by: o.by, relayed: o.relayed, writes: o.writes}
}

// diskFlags leaves appending to each write, and truncating until the file is known to be the right one.
// O_NONBLOCK is in case a pipe has taken the name.
func (o opening) diskFlags() int {
	return o.flags&^(unix.O_APPEND|unix.O_TRUNC) | unix.O_NONBLOCK
}

func (f *filesystem) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return f.serve(&in.InHeader, func(n *node) error {
		o := f.opening(&in.InHeader, in.Flags)
		if n.isCopiedOntoItself(o) {
			return unix.EBUSY
		}
		if f.turns.mustWait(n, o) && f.reserve(threadOf(&in.InHeader), n, o) {
			f.turns.await(n, o)
		}
		h, err := f.open(threadOf(&in.InHeader), n, o)
		if err != nil {
			return err
		}
		if o.flags&unix.O_TRUNC != 0 {
			f.dropSetID(h, in.Owner)
		}
		f.grant(h, o, out)
		return nil
	})
}

func (f *filesystem) open(t thread, n *node, o opening) (h *handle, err error) {
	err = unix.ESTALE
	if r := f.retries.of[t]; r != nil && r.open != nil && *r.open == o {
		h, err = f.retryOpen(r, n, o)
	} else if len(n.names) == 1 || t == unknownThread { // only a second attempt shows which hard link is meant
		h, err = f.openNode(n, o)
	}
	if errors.Is(err, unix.ESTALE) {
		f.retries.start(t, &o)
		return nil, unix.ESTALE
	}
	f.retries.end(t)
	return h, err
}

// retryOpen serves a second attempt. One that looked nothing up came by way of /proc/self/fd.
func (f *filesystem) retryOpen(r *retry, n *node, o opening) (*handle, error) {
	h := r.handle
	if h == nil || h.node != n {
		h, err := f.openNode(n, o)
		if errors.Is(err, unix.ESTALE) && r.node == nil && len(n.handles) > 0 {
			return f.openNameless(n, o)
		}
		return h, err
	}
	if o.flags&unix.O_TRUNC != 0 {
		if err := f.truncate(h, 0, o.by); err != nil {
			return nil, err
		}
	}
	r.handle = nil
	return h, nil
}

func (f *filesystem) openNode(n *node, o opening) (*handle, error) {
	for _, e := range n.names {
		h, err := f.openName(e.parent, e.name, o, n)
		if !errors.Is(err, unix.ESTALE) && !isMissing(err) {
			return h, err
		}
	}
	return nil, unix.ESTALE
}

// isMissing reports whether an error says that no regular file is at a path.
func isMissing(err error) bool {
	errno, _ := errors.AsType[unix.Errno](err)
	return errno == unix.ENOENT || errno == unix.ENOTDIR || errno == unix.ELOOP || errno == unix.EISDIR || errno == unix.ENXIO
}

// openName opens whatever regular file has a name, or only want if that is given. It does so under
// the vault's mutex, so the version opened is the version the vault takes the process to have seen.
func (f *filesystem) openName(dir *node, name string, o opening, want *node) (h *handle, err error) {
	path, err := dir.child(name)
	if err != nil {
		return nil, err
	}
	id := f.nextHandle()
	op := sync.Op{Kind: sync.OpRead, Path: path, By: o.by}
	if o.writes {
		op.Kind, op.Handle, op.Flags = sync.OpOpen, id, o.flags
	}
	err = f.vault.Do(op, func() error {
		open, i, err := f.openDisk(path, o, want)
		if err != nil {
			return err
		}
		e := f.tree.place(dir, name, i)
		f.observe(e.node, i.attr)
		h = f.addHandle(&handle{id: id, file: open, node: e.node, entry: e, path: path, opening: o})
		return f.prepare(h)
	})
	if err != nil && h != nil {
		f.closeHandle(h)
		return nil, err
	}
	if err == nil && o.flags&unix.O_TRUNC != 0 {
		f.tellReaders(h.node, o.by, allOfIt)
	}
	return h, err
}

func (f *filesystem) openDisk(path string, o opening, want *node) (file, info, error) {
	open, err := f.disk.open(path, o.diskFlags(), o.makes.firstMode())
	if err != nil {
		return 0, info{}, err
	}
	if o.flags&(unix.O_CREAT|unix.O_TMPFILE) != 0 {
		o.makes.finish(open)
	}
	i, err := open.info()
	if err == nil && (i.kind != unix.S_IFREG || want != nil && !want.is(i.identity)) {
		err = unix.ESTALE
	}
	if err != nil {
		open.close()
	}
	return open, i, err
}

// prepare finishes opening a file.
func (f *filesystem) prepare(h *handle) error {
	switch {
	case h.flags&unix.O_CREAT != 0:
		f.expectNode(h.node)
	case h.flags&unix.O_TRUNC != 0:
		return f.modify(h.node, h.file, func() error { return h.truncate(0) })
	}
	return nil
}

func (f *filesystem) openNameless(n *node, o opening) (*handle, error) {
	open, err := n.handles[0].file.reopen(o.diskFlags() | o.flags&unix.O_TRUNC)
	if err != nil {
		return nil, err
	}
	return f.addHandle(&handle{id: f.nextHandle(), file: open, node: n, opening: o}), nil
}

func (f *filesystem) Create(_ <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	return f.serve(&in.InHeader, func(dir *node) error {
		f.retries.end(threadOf(&in.InHeader))
		existing := f.opening(&in.InHeader, in.Flags)
		fresh := opening{flags: existing.flags | unix.O_CREAT | unix.O_EXCL, writes: true, by: existing.by}
		fresh.makes = creationIn(dir, &in.InHeader, in.Mode)
		h, err := f.openName(dir, name, fresh, nil)
		if errors.Is(err, unix.EEXIST) && in.Flags&unix.O_EXCL == 0 { // it arrived since the kernel looked
			if in.Uid != daemonOwner.Uid {
				return unix.ESTALE // the kernel has yet to check this user against the file's mode
			}
			h, err = f.openName(dir, name, existing, nil)
			if isMissing(err) {
				return unix.ESTALE
			}
		}
		if err == nil {
			h.node.giveToKernel(&out.EntryOut)
			f.grant(h, h.opening, &out.OpenOut)
		}
		return err
	})
}

func (f *filesystem) Tmpfile(_ <-chan struct{}, in *fuse.CreateIn, out *fuse.CreateOut) fuse.Status {
	return f.serve(&in.InHeader, func(dir *node) error {
		path, ok := dir.path()
		if !ok {
			return unix.ENOENT
		}
		o := f.opening(&in.InHeader, in.Flags)
		o.flags |= unix.O_TMPFILE | int(in.Flags)&unix.O_EXCL
		o.makes = creationIn(dir, &in.InHeader, in.Mode)
		open, i, err := f.openDisk(path, o, nil)
		if err != nil {
			return err
		}
		h := f.addHandle(&handle{id: f.nextHandle(), file: open, node: f.tree.add(i), opening: o})
		h.node.giveToKernel(&out.EntryOut)
		out.Nlink = 1 // the kernel takes one away
		f.grant(h, o, &out.OpenOut)
		return nil
	})
}

// grant gives the kernel a handle. Closing a reader takes no request that the caller waits for.
func (f *filesystem) grant(h *handle, asked opening, out *fuse.OpenOut) {
	out.Fh, h.turn = uint64(h.id), turn{asked, time.Now()}
	if !h.writes {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	}
	flags, outdated := h.node.pages.open(h, h.otherWriters())
	out.OpenFlags |= flags
	if outdated {
		f.kernel.InodeNotify(h.node.id, attributesOnly, 0)
	}
}
