//go:build linux

package fs

import (
	"cmp"
	"slices"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// A handle is an open file. Its descriptor keeps its version readable after a replacement.
type handle struct {
	opening
	id    sync.Handle
	file  file
	node  *node
	entry *entry // the name it was opened by; nil if it had none, and then the vault knows nothing of it
	path  string // that name at the time
	wrote bool   // since its file's other names were last reported
	turn  turn   // zero until it is granted

	// The kernel takes a file's new size from a write only once the writer runs again, and a flush is the
	// first sure sign of that.
	unflushed bool
}

// granted reports whether the kernel has the handle. One that is opened for a retry or a wait is granted later.
func (h *handle) granted() bool { return !h.turn.began.IsZero() }

// otherWriters returns the granted handles that write to h's file.
func (h *handle) otherWriters() (writers []*handle) {
	for _, other := range h.node.handles {
		if other != h && other.writes && other.granted() {
			writers = append(writers, other)
		}
	}
	return writers
}

func (f *filesystem) nextHandle() sync.Handle {
	f.lastHandle++
	return f.lastHandle
}

func (f *filesystem) addHandle(h *handle) *handle {
	h.node.handles = append(h.node.handles, h)
	f.handles.Store(h.id, h)
	return h
}

func (f *filesystem) closeHandle(h *handle) {
	h.file.close()
	f.removeHandle(h)
}

func (f *filesystem) removeHandle(h *handle) {
	f.handles.Delete(h.id)
	h.node.handles = without(h.node.handles, h)
	h.node.pages.close(h)
	f.tree.prune(h.node)
	f.turns.ended.Broadcast()
}

func (f *filesystem) handle(id uint64) *handle {
	h, _ := f.handles.Load(sync.Handle(id))
	return h.(*handle)
}

// doOnHandle runs act as an operation on a handle. The process is its opener's if no other is known.
func (f *filesystem) doOnHandle(h *handle, op sync.Op, act func() error) error {
	if h.entry == nil || !h.writes {
		return act()
	}
	op.Handle, op.By = h.id, cmp.Or(op.By, h.by)
	op.Path, _ = h.entry.path()
	return f.vault.Do(op, act)
}

// change runs act as a write or truncation of a handle's file. If the vault takes the change for itself,
// or an append lands elsewhere than the kernel thinks, the kernel's pages have what the file does not.
func (f *filesystem) change(h *handle, op sync.Op, act func() error) error {
	asAsked := false
	err := f.doOnHandle(h, op, func() error {
		return f.modify(h.node, h.file, func() error {
			asAsked = op.Data == "" || h.flags&unix.O_APPEND == 0 || op.Offset == int64(h.node.attr.Size)
			return act()
		})
	})
	lost := noneOfIt
	if !asAsked {
		h.node.pages.spoiled, lost = true, allOfIt
	} else if op.Kind == sync.OpTruncate {
		lost = cutTo(op.Offset)
	}
	f.tellReaders(h.node, h.by, lost)
	return err
}

func nothing() error { return nil }

// Read takes no lock. The file has the same text as the cache, and needs no hash to prove it.
func (f *filesystem) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	n, err := unix.Pread(int(f.handle(in.Fh).file), buf, int64(in.Offset))
	return fuse.ReadResultData(buf[:max(n, 0)]), f.status(err)
}

// Write appends at the disk's end of file, since the kernel's lags after a write that bypasses the mount.
func (f *filesystem) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (written uint32, status fuse.Status) {
	flags := 0
	if in.Flags&unix.O_APPEND != 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
		flags = unix.RWF_APPEND
	}
	written = uint32(len(data))
	status = f.write(&in.InHeader, in.Fh, sync.Op{Offset: int64(in.Offset), Data: string(data)}, func(to file) error {
		n, err := unix.Pwritev2(int(to), [][]byte{data}, int64(in.Offset), flags)
		written = uint32(max(n, 0))
		return err
	})
	return written, status
}

func (f *filesystem) Fallocate(_ <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	return f.write(&in.InHeader, in.Fh, sync.Op{}, func(to file) error {
		return unix.Fallocate(int(to), in.Mode, int64(in.Offset), int64(in.Length))
	})
}

func (f *filesystem) write(in *fuse.InHeader, id uint64, op sync.Op, act func(file) error) fuse.Status {
	return f.serve(in, func(*node) error {
		h := f.handle(id)
		h.wrote, h.unflushed, op.Kind, op.By = true, true, sync.OpWrite, f.callers.of(in)
		return f.change(h, op, func() error { return act(h.file) })
	})
}

func (f *filesystem) truncate(h *handle, size int64, by sync.Process) error {
	h.turn.flags |= unix.O_TRUNC // for the rest of its turn, it is a rewriter
	return f.change(h, sync.Op{Kind: sync.OpTruncate, By: by, Offset: size}, func() error { return h.truncate(size) })
}

func (h *handle) truncate(size int64) error {
	h.wrote = true
	if h.flags&unix.O_ACCMODE == unix.O_RDONLY { // Linux honours O_TRUNC even so
		return unix.Truncate(h.file.link(), size)
	}
	return unix.Ftruncate(int(h.file), size)
}

func (f *filesystem) Flush(_ <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	return f.serve(&in.InHeader, func(*node) error {
		h := f.handle(in.Fh)
		h.unflushed = false
		return f.doOnHandle(h, sync.Op{Kind: sync.OpFlush}, nothing)
	})
}

func (f *filesystem) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	const dataOnly = 1
	h, flush := f.handle(in.Fh), unix.Fsync
	if in.FsyncFlags&dataOnly != 0 {
		flush = unix.Fdatasync
	}
	before, _ := h.file.attr()
	if err := flush(int(h.file)); err != nil {
		return f.status(err)
	}
	return f.serve(&in.InHeader, func(*node) error {
		defer f.reportLinkedWrite(h)
		return f.doOnHandle(h, sync.Op{Kind: sync.OpFsync}, func() error {
			if after, _ := h.file.attr(); stampOf(after) != stampOf(before) {
				return flush(int(h.file)) // the vault takes all that it finds to be durable
			}
			return nil
		})
	})
}

// Release runs beside the caller's next open, so a reader keeps the mutex as briefly as it can.
func (f *filesystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	h := f.handle(in.Fh)
	if !h.writes {
		defer h.file.close()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if h.writes {
		f.release(h)
	} else {
		f.removeHandle(h)
	}
}

func (f *filesystem) reportRelease(h *handle) {
	if err := f.doOnHandle(h, sync.Op{Kind: sync.OpRelease}, nothing); err != nil {
		f.log.Warn("a save was not recorded", "path", h.path, "error", err)
	}
	f.reportLinkedWrite(h)
}

func (f *filesystem) release(h *handle) {
	f.reportRelease(h)
	if h.writes {
		f.expectNode(h.node) // closing raises an event too
	}
	f.closeHandle(h)
}

// reportLinkedWrite reports a finished write under the file's other names.
func (f *filesystem) reportLinkedWrite(h *handle) {
	if h.wrote {
		h.wrote = false
		path, _ := h.entry.path()
		f.reportOtherNames(h.node, path, h.by)
	}
}

func (f *filesystem) reportOtherNames(n *node, path string, by sync.Process) {
	if n.attr.Nlink == 0 || n.attr.Nlink == 1 && path != "" {
		return
	}
	names := slices.Collect(n.paths())
	if len(names) < int(n.attr.Nlink) {
		names = f.disk.namesOf(map[uint64]bool{n.ino: true})
	}
	for _, name := range without(names, path) {
		f.report(sync.Op{Kind: sync.OpChange, Path: name, By: by})
	}
}
