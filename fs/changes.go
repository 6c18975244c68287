//go:build linux

package fs

import (
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// batchDelay lets the events of a burst of saves pile up, so that they cost one wake-up.
const batchDelay = 10 * time.Millisecond

// observe records a node's attributes as found on the disk. A difference is someone else's doing.
func (f *filesystem) observe(n *node, attr fuse.Attr) {
	if !n.isDir() && stampOf(attr) != stampOf(n.attr) {
		n.pages.outdated = true
		n.pages.outgrown = n.pages.outgrown || attr.Size > n.attr.Size
		for path := range n.paths() {
			f.watcher.suspect(path)
		}
	}
	n.attr = attr
}

func (f *filesystem) observeName(path string) {
	if _, n := f.tree.descend(path); n != nil {
		if i, err := f.disk.infoAt(path); err == nil && n.is(i.identity) {
			f.observe(n, i.attr)
		}
	}
}

// modify makes a change of the mount's own to a node's file, without hiding an earlier one by someone else.
func (f *filesystem) modify(n *node, open file, act func() error) error {
	if before, err := open.attr(); err == nil {
		f.observe(n, before)
	}
	err := act()
	if after, err := open.attr(); err == nil {
		n.attr = after
		f.expectNode(n)
	}
	return err
}

// expectNode tells the watcher that the mount left a file as its node describes it.
func (f *filesystem) expectNode(n *node) {
	for path := range n.paths() {
		f.watcher.expect(path, stampOf(n.attr))
	}
}

// expectName tells the watcher that the mount put at a path whatever is there now.
func (f *filesystem) expectName(path string) {
	i, _ := f.disk.infoAt(path)
	if _, n := f.tree.descend(path); n != nil && n.is(i.identity) {
		n.attr = i.attr
	}
	if i.kind == unix.S_IFDIR {
		f.watcher.add(path)
	}
	f.watcher.expect(path, stampOf(i.attr))
}

// watchDisk passes on changes made under the mount until stop is closed and the watcher woken.
// Check-outs are among them, which tells the vault nothing new.
func (f *filesystem) watchDisk(stop <-chan struct{}) {
	for {
		f.watcher.wait()
		f.forwardChanges()
		select {
		case <-stop:
			f.forwardChanges()
			return
		case <-time.After(batchDelay):
		}
	}
}

func (f *filesystem) forwardChanges() {
	f.mu.Lock()
	changes := f.watcher.drain()
	f.mu.Unlock()
	changes = append(changes, f.otherNames(changes)...)
	f.invalidate(changes)
	f.announceLater(changes)
	for _, c := range changes {
		f.report(sync.Op{Kind: sync.OpChange, Path: c.path})
	}
}

// otherNames finds the hard links of changed files, for which there are no events.
func (f *filesystem) otherNames(changes []change) (others []change) {
	linked, known := map[uint64]bool{}, map[string]bool{}
	for _, c := range changes {
		if c.events&(unix.IN_MODIFY|unix.IN_CLOSE_WRITE) == 0 {
			continue
		}
		if i, _ := f.disk.infoAt(c.path); i.kind == unix.S_IFREG && i.attr.Nlink > 1 {
			linked[i.ino], known[c.path] = true, true
		}
	}
	if len(linked) == 0 {
		return nil
	}
	for _, path := range f.disk.namesOf(linked) {
		if !known[path] {
			others = append(others, change{path, unix.IN_MODIFY})
		}
	}
	return others
}

// checkedOut returns once every program sees the files that check-out has changed.
func (f *filesystem) checkedOut(paths []string) {
	changes := make([]change, len(paths))
	for i, path := range paths {
		changes[i] = change{path, unix.IN_MOVED_TO}
	}
	for _, c := range f.invalidate(changes) {
		f.announce(c)
	}
}
