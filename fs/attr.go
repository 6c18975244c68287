//go:build linux

package fs

import (
	"errors"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// GetAttr cannot tell stat from fstat, which must not fail, so an open file is never stale to it.
func (f *filesystem) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.serve(&in.InHeader, func(n *node) error {
		return f.describe(&in.InHeader, n, len(n.handles) > 0 || n.unlinked || f.mayBeOpening(n), out)
	})
}

func (f *filesystem) describe(in *fuse.InHeader, n *node, sure bool, out *fuse.AttrOut) error {
	t, err := f.openTarget(in, n, sure)
	if errors.Is(err, unix.ENOENT) {
		out.Attr = n.attr
		out.Nlink = 0
		return nil
	}
	if err != nil {
		return err
	}
	defer t.close()
	if t.fresh {
		out.SetTimeout(cacheTime)
	}
	out.Attr, err = t.attr()
	return err
}

func (f *filesystem) Access(_ <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	return f.serve(&in.InHeader, func(n *node) error {
		t, err := f.openTarget(&in.InHeader, n, n.unlinked)
		if errors.Is(err, unix.ENOENT) {
			return nil // it was there when it was looked up
		}
		if err != nil {
			return err
		}
		defer t.close()
		return unix.Access(t.link(), in.Mask)
	})
}

func (f *filesystem) Readlink(_ <-chan struct{}, in *fuse.InHeader) (text []byte, status fuse.Status) {
	status = f.serve(in, func(n *node) error {
		t, err := f.openTarget(in, n, n.unlinked)
		if err == nil {
			t.close()
		} else if !errors.Is(err, unix.ENOENT) {
			return err
		}
		text = []byte(n.text)
		return nil
	})
	return text, status
}

// SetAttr's answer is not to be cached: the kernel would prefer it to an invalidation that overtook it.
func (f *filesystem) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	defer out.SetTimeout(0)
	return f.serve(&in.InHeader, func(n *node) error {
		if f.guard.sent(&in.InHeader) {
			return f.describe(&in.InHeader, n, true, out)
		}
		t, err := f.openTarget(&in.InHeader, n, n.isBeingWritten())
		if err != nil {
			return err
		}
		defer t.close()
		if err := f.setAttr(in, n, t); err != nil {
			return err
		}
		out.Attr = n.attr
		return nil
	})
}

func (f *filesystem) setAttr(in *fuse.SetAttrIn, n *node, t target) error {
	if size, ok := in.GetSize(); ok {
		if err := f.setSize(in, n, t, int64(size)); err != nil {
			return err
		}
		if in.Valid&(fuse.FATTR_MODE|fuse.FATTR_UID|fuse.FATTR_GID|fuse.FATTR_ATIME) == 0 {
			return nil // truncating has set the time
		}
	}
	act := func() error {
		return f.modify(n, t.file, func() error { return setMetadata(t.file, in) })
	}
	if !t.named || t.path == "" { // to the vault, "" is every note
		return act()
	}
	return f.vault.Do(sync.Op{Kind: sync.OpChange, Path: t.path, By: f.callers.of(&in.InHeader)}, act)
}

func (f *filesystem) setSize(in *fuse.SetAttrIn, n *node, t target, size int64) error {
	by := f.callers.of(&in.InHeader)
	if id, ok := in.GetFh(); ok {
		return f.truncate(f.handle(id), size, by)
	}
	act := func() error { return f.modify(n, t.file, func() error { return unix.Truncate(t.link(), size) }) }
	if !t.named {
		return act()
	}
	err := f.vault.Do(sync.Op{Kind: sync.OpTruncate, Path: t.path, By: by, Offset: size}, func() error {
		if i, err := f.disk.infoAt(t.path); err != nil || !n.is(i.identity) {
			return unix.ESTALE // check-out had the vault's mutex first
		}
		return act()
	})
	if err == nil {
		f.tellReaders(n, by, cutTo(size))
		f.reportOtherNames(n, t.path, by)
	}
	return err
}

func setMetadata(at file, in *fuse.SetAttrIn) error {
	if in.Valid&(fuse.FATTR_UID|fuse.FATTR_GID) != 0 {
		uid, _ := in.GetUID()
		gid, _ := in.GetGID()
		if err := unix.Fchownat(int(at), "", int(int32(uid)), int(int32(gid)), unix.AT_EMPTY_PATH); err != nil {
			return err
		}
	}
	if mode, ok := in.GetMode(); ok {
		if err := unix.Chmod(at.link(), mode); err != nil {
			return err
		}
	}
	if in.Valid&(fuse.FATTR_ATIME|fuse.FATTR_MTIME) == 0 {
		return nil
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, at.link(), []unix.Timespec{
		newTime(in.Valid&fuse.FATTR_ATIME != 0, in.Valid&fuse.FATTR_ATIME_NOW != 0, in.Atime, in.Atimensec),
		newTime(in.Valid&fuse.FATTR_MTIME != 0, in.Valid&fuse.FATTR_MTIME_NOW != 0, in.Mtime, in.Mtimensec),
	}, 0)
}

func newTime(set, now bool, sec uint64, nsec uint32) unix.Timespec {
	switch {
	case !set:
		return unix.Timespec{Nsec: unix.UTIME_OMIT}
	case now:
		return unix.Timespec{Nsec: unix.UTIME_NOW}
	}
	return unix.Timespec{Sec: int64(sec), Nsec: int64(nsec)}
}
