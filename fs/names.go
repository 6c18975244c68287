//go:build linux

package fs

import (
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

func (f *filesystem) Mkdir(_ <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.makeNew(&in.InHeader, name, in.Mode, out, unix.Mkdirat)
}

func (f *filesystem) Mknod(_ <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.makeNew(&in.InHeader, name, in.Mode, out, func(dir int, name string, mode uint32) error {
		return unix.Mknodat(dir, name, in.Mode&unix.S_IFMT|mode, int(in.Rdev))
	})
}

func (f *filesystem) Symlink(_ <-chan struct{}, in *fuse.InHeader, text, name string, out *fuse.EntryOut) fuse.Status {
	return f.makeNew(in, name, 0, out, func(dir int, name string, _ uint32) error { return unix.Symlinkat(text, dir, name) })
}

// makeNew is make for a name that leads to something new, which is its caller's.
func (f *filesystem) makeNew(in *fuse.InHeader, name string, mode uint32, out *fuse.EntryOut, call makeCall) fuse.Status {
	return f.make(in, name, out, func(dir int, name string) error {
		return creationIn(f.tree.nodes[in.NodeId], in, mode).make(dir, name, call)
	})
}

func (f *filesystem) Link(_ <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.make(&in.InHeader, name, out, func(dir int, name string) error {
		n := f.tree.nodes[in.Oldnodeid]
		t, err := f.openTarget(&in.InHeader, n, n.isBeingWritten())
		if err != nil {
			return err
		}
		defer t.close()
		return f.modify(n, t.file, func() error {
			return unix.Linkat(unix.AT_FDCWD, t.link(), dir, name, unix.AT_SYMLINK_FOLLOW)
		})
	})
}

// make adds a name by some other way than opening it.
func (f *filesystem) make(in *fuse.InHeader, name string, out *fuse.EntryOut, act func(int, string) error) fuse.Status {
	return f.serve(in, func(dir *node) error {
		if f.guard.sent(in) {
			return f.fakeMake(in, dir, name, out)
		}
		path, err := dir.child(name)
		if err != nil {
			return err
		}
		return f.vault.Do(sync.Op{Kind: sync.OpChange, Path: path, By: f.callers.of(in)}, func() error {
			if err := f.disk.within(path, act); err != nil {
				return err
			}
			e, err := f.refreshEntry(dir, name)
			if err == nil {
				f.expectName(path)
				e.node.giveToKernel(out)
			}
			return err
		})
	})
}

func (f *filesystem) Unlink(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return f.remove(in, name, sync.OpUnlink, 0)
}

func (f *filesystem) Rmdir(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return f.remove(in, name, sync.OpChange, unix.AT_REMOVEDIR)
}

func (f *filesystem) remove(in *fuse.InHeader, name string, kind sync.OpKind, flags int) fuse.Status {
	return f.serve(in, func(dir *node) error {
		path, err := dir.child(name)
		if err != nil {
			return err
		}
		if f.guard.sent(in) {
			return f.fakeRemove(dir, name, path)
		}
		return f.vault.Do(sync.Op{Kind: kind, Path: path, By: f.callers.of(in)}, func() error {
			err := f.disk.within(path, func(dir int, name string) error { return unix.Unlinkat(dir, name, flags) })
			if err == nil {
				dir.unlink(name)
				f.watcher.expect(path, stamp{})
			}
			return err
		})
	})
}

func (f *filesystem) Rename(_ <-chan struct{}, in *fuse.RenameIn, name, newName string) fuse.Status {
	if in.Flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0 {
		return fuse.EINVAL
	}
	return f.serve(&in.InHeader, func(dir *node) (err error) {
		newDir := f.tree.nodes[in.Newdir]
		op := sync.Op{Kind: sync.OpRename, Exchange: in.Flags&unix.RENAME_EXCHANGE != 0, By: f.callers.of(&in.InHeader)}
		op.Path, err = dir.child(name)
		if err != nil {
			return err
		}
		op.To, err = newDir.child(newName)
		if err != nil {
			return err
		}
		return f.vault.Do(op, func() error {
			f.observeName(op.Path)
			f.observeName(op.To)
			if err := f.disk.rename(op.Path, op.To, uint(in.Flags)); err != nil {
				return err
			}
			dir.move(name, newDir, newName, op.Exchange)
			f.expectName(op.Path)
			f.expectName(op.To)
			return nil
		})
	})
}

func (f file) rename(from, to string, flags uint) error {
	return f.within(from, func(dir int, name string) error {
		return f.within(to, func(newDir int, newName string) error {
			return unix.Renameat2(dir, name, newDir, newName, flags)
		})
	})
}
