//go:build linux

package fs

import (
	"slices"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// A node is stale when a name that the kernel has for it now leads elsewhere. A request for it is
// answered ESTALE, on which the kernel looks the path up again and repeats the request, but only
// once. The note may be replaced again meanwhile, so the second attempt has to be made safe.

// mayBeOpening reports whether a request for a node's attributes could be the kernel checking the mode
// on its way to open the file now at that name. The open needs the one second attempt for itself.
func (f *filesystem) mayBeOpening(n *node) bool {
	if !f.allowOther || n.kind != unix.S_IFREG {
		return false
	}
	for path := range n.paths() {
		if i, _ := f.disk.infoAt(path); i.kind == unix.S_IFREG {
			return true
		}
	}
	return len(n.names) == 0 // another thread's lookup has just taken its name, so this request began before that
}

// reserve opens a file for a thread that is about to wait its turn, as for a second attempt. The name may
// lead elsewhere by the end of the wait, when the kernel may have no attempt left. It reports false if the
// thread is to be sent back at once instead.
func (f *filesystem) reserve(t thread, n *node, o opening) bool {
	r := f.retries.of[t]
	switch {
	case t == unknownThread:
		return true
	case r == nil || r.handle == nil || r.handle.node != n || *r.open != o:
		if r == nil && len(n.names) != 1 {
			return false
		}
		h, err := f.openNode(n, o.early())
		if err != nil {
			return false
		}
		f.retries.start(t, &o)
		r = f.retries.of[t]
		r.node, r.handle = n, h
	}
	r.expiry.Stop()
	return true
}

// retryLookup answers a lookup that is part of a second attempt.
func (f *filesystem) retryLookup(r *retry, dir *node, name string, out *fuse.EntryOut) error {
	f.retries.releaseHandle(r)
	e, err := f.refreshEntry(dir, name)
	if err != nil {
		f.retries.end(r.thread)
		return err
	}
	if found := e.node; r.open != nil && found.kind == unix.S_IFREG {
		// The kernel may look more than once, so truncating waits for the open itself.
		r.handle, err = f.openName(dir, name, r.open.early(), nil)
		if err == nil {
			e = r.handle.entry
			defer f.tree.prune(found)
		}
	}
	r.node = e.node
	e.node.giveToKernel(out)
	if r.open == nil {
		out.SetAttrTimeout(0) // so that a stat comes back, and ends the retry
	}
	return nil
}

// locate opens a node by the first of its names that still leads to it. All of them do if it is fresh.
func (f *filesystem) locate(n *node) (at file, path string, fresh bool) {
	at, fresh = -1, true
	for name := range n.paths() {
		found, err := f.disk.open(name, unix.O_PATH, 0)
		if err != nil {
			fresh = false
			continue
		}
		if i, err := found.info(); err != nil || !n.is(i.identity) {
			fresh = false
		} else if at < 0 {
			f.observe(n, i.attr)
			at, path = found, name
			continue
		}
		found.close()
	}
	return at, path, fresh && at >= 0
}

// A target is a node's file, opened for a request.
type target struct {
	file
	path  string
	named bool
	fresh bool
}

// openTarget opens the file that a request is for. If the node is stale the thread must look again,
// unless it has just done so or is sure to mean this very file. ENOENT says that the file is gone.
func (f *filesystem) openTarget(in *fuse.InHeader, n *node, sure bool) (target, error) {
	t := threadOf(in)
	if r := f.retries.of[t]; r != nil && r.node == n {
		sure = true
		if r.open == nil {
			f.retries.end(t)
		}
	}
	at, path, fresh := f.locate(n)
	onlyOpen := len(n.names) == 0 && len(n.handles) > 0
	if !fresh && !sure && !onlyOpen {
		if at >= 0 {
			at.close()
		}
		f.retries.start(t, nil)
		return target{}, unix.ESTALE
	}
	if at >= 0 {
		return target{file: at, path: path, named: true, fresh: fresh}, nil
	}
	if len(n.handles) == 0 {
		return target{}, unix.ENOENT
	}
	at, err := n.handles[0].file.reopen(unix.O_PATH)
	return target{file: at}, err
}

func (n *node) isBeingWritten() bool {
	return slices.ContainsFunc(n.handles, func(h *handle) bool { return h.writes })
}
