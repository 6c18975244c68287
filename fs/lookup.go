//go:build linux

package fs

import (
	"io"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// Lookup never lets the kernel remember that a name is missing, so a new note needs no notification.
func (f *filesystem) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return f.serve(in, func(dir *node) error {
		if o, ok := f.guardOrder(in, dir, name); ok && o.Verb != touch {
			return f.fakeLookup(o, out)
		}
		if r := f.retries.of[threadOf(in)]; r != nil {
			return f.retryLookup(r, dir, name, out)
		}
		e, err := f.refreshEntry(dir, name)
		if err == nil {
			e.node.giveToKernel(out)
		}
		return err
	})
}

func (f *filesystem) Forget(id, lookups uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := f.tree.nodes[id]; n != nil {
		n.lookups -= lookups
		f.tree.prune(n)
	}
}

// refreshEntry brings one name in the tree up to date with the disk.
func (f *filesystem) refreshEntry(dir *node, name string) (*entry, error) {
	path, err := dir.child(name)
	if err != nil {
		return nil, unix.ENOENT
	}
	i, err := f.disk.infoAt(path)
	if err != nil {
		dir.remove(name)
		return nil, err
	}
	e := f.tree.place(dir, name, i)
	f.observe(e.node, i.attr)
	return e, nil
}

// child is the path of a name in a folder. The names of check-out's staged files are refused.
func (n *node) child(name string) (string, error) {
	dir, ok := n.path()
	if !ok {
		return "", unix.ENOENT
	}
	path := join(dir, name)
	if sync.IsStaged(path) {
		return "", unix.EPERM
	}
	return path, nil
}

// giveToKernel answers a lookup, which leaves the kernel with one more reference to the node.
func (n *node) giveToKernel(out *fuse.EntryOut) {
	n.lookups++
	out.NodeId, out.Attr = n.id, n.attr
	out.SetEntryTimeout(cacheTime)
	out.SetAttrTimeout(cacheTime)
}

// ReadDirPlus keeps nothing between requests: the offsets are the disk's own.
func (f *filesystem) ReadDirPlus(_ <-chan struct{}, in *fuse.ReadIn, list *fuse.DirEntryList) fuse.Status {
	return f.serve(&in.InHeader, func(dir *node) error {
		open, err := f.openFolder(dir)
		if err != nil {
			return err
		}
		defer open.close()
		if _, err := unix.Seek(int(open), int64(in.Offset), io.SeekStart); err != nil {
			return err
		}
		for e, err := range open.entries() {
			if err != nil && len(list.Bytes()) == 0 {
				return err
			}
			if err != nil || !f.list(dir, e, list) {
				break
			}
		}
		return nil
	})
}

// list adds an entry to a listing, and is false if that is full.
func (f *filesystem) list(dir *node, e fuse.DirEntry, list *fuse.DirEntryList) bool {
	path, err := dir.child(e.Name)
	if err != nil {
		return true
	}
	out := list.AddDirLookupEntry(e)
	if out == nil || isDots(e.Name) {
		return out != nil
	}
	if i, err := f.disk.infoAt(path); err == nil {
		n := f.tree.place(dir, e.Name, i).node
		f.observe(n, i.attr)
		n.giveToKernel(out)
	}
	return true
}

func (f *filesystem) FsyncDir(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	var open file
	status := f.serve(&in.InHeader, func(dir *node) (err error) {
		open, err = f.openFolder(dir)
		return err
	})
	if !status.Ok() {
		return status
	}
	defer open.close()
	return f.status(unix.Fsync(int(open)))
}

func (f *filesystem) openFolder(dir *node) (file, error) {
	path, ok := dir.path()
	if !ok {
		return 0, unix.ENOENT
	}
	return f.disk.open(path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
}
