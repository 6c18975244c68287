//go:build linux

package fs

import (
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// Offsets for InodeNotify. Dropping a name or a file's pages would wait for locks that are held
// across requests, and a daemon killed in that wait could never exit, since the requests end only
// with the daemon. Neither is needed: having lost a file's attributes the kernel asks again, and
// either hears that the node is stale or drops the pages on seeing a new size or time.
const (
	attributesOnly = -1
	andListing     = 0
)

// invalidate makes the kernel ask again about changed paths, all below them and the folders above.
// It returns the changes for which that is not enough: the old file is open, or [filesystem.mayBeOpening]
// holds for it, so it cannot be called stale.
func (f *filesystem) invalidate(changes []change) (held []change) {
	nodes := map[*node]bool{}
	f.mu.Lock()
	kernel := f.kernel
	for _, c := range changes {
		above, n := f.tree.descend(c.path)
		for _, dir := range above {
			nodes[dir] = true
		}
		if n == nil {
			continue
		}
		n.collect(nodes, c.events&(unix.IN_MODIFY|unix.IN_Q_OVERFLOW) != 0)
		if len(n.handles) > 0 || f.mayBeOpening(n) {
			held = append(held, c)
		}
	}
	f.mu.Unlock()
	if kernel == nil {
		return nil
	}
	f.notify(kernel, nodes)
	return held
}

func (n *node) collect(into map[*node]bool, written bool) {
	into[n] = true
	n.pages.outdated = n.pages.outdated || written
	for _, e := range n.children {
		e.node.collect(into, written)
	}
}

// notify persists with nodes that the kernel does not have, since an answer with their old
// attributes may be on its way there. Soon it has either taken them or forgotten them.
func (f *filesystem) notify(kernel *fuse.Server, nodes map[*node]bool) {
	for pause := 50 * time.Microsecond; pause < time.Second; pause *= 2 {
		for n := range nodes {
			offset := int64(attributesOnly)
			if n.isDir() {
				offset = andListing
			}
			if kernel.InodeNotify(n.id, offset, 0) != fuse.ENOENT || f.isForgotten(n) {
				delete(nodes, n)
			}
		}
		if len(nodes) == 0 {
			return
		}
		time.Sleep(pause)
	}
}

func (f *filesystem) isForgotten(n *node) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return n.lookups == 0 || f.kernel == nil
}
