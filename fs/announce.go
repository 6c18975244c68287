//go:build linux

package fs

import (
	"strings"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// Only a system call through the mount raises an inotify event there. So the guard repeats each
// change after the fact, and the filesystem fakes the answers without touching the disk.

const (
	backlog = 4096 // changes waiting to be announced; more are dropped
	flood   = 64   // with more waiting, files that no program has looked at go unannounced
)

func (f *filesystem) announceLater(changes []change) {
	for _, c := range changes {
		select {
		case f.announcements <- c:
		default:
		}
	}
}

// announceQueued announces waiting changes until stop is closed. Unseen files are paced, or they would slow a first pull.
func (f *filesystem) announceQueued(stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		case c := <-f.announcements:
			if f.isKnown(c.path) {
				f.announce(c)
			} else if len(f.announcements) < flood {
				f.announce(c)
				time.Sleep(batchDelay)
			}
		}
	}
}

func (f *filesystem) isKnown(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, n := f.tree.descend(path)
	return n != nil
}

// announce tells the programs that watch the mount of a change.
func (f *filesystem) announce(c change) {
	for _, v := range f.verbs(c) {
		f.guard.ask(order{v, c.path})
	}
}

func (f *filesystem) verbs(c change) []verb {
	f.mu.Lock()
	defer f.mu.Unlock()
	above, old := f.tree.descend(c.path)
	if f.kernel == nil || len(above) <= strings.Count(c.path, "/") {
		return nil // nobody can be watching a folder that the kernel does not hold
	}
	now, err := f.disk.infoAt(c.path)
	switch {
	case err != nil && (c.events&unix.IN_ISDIR != 0 || old != nil && old.isDir()):
		return []verb{removeFolder}
	case err != nil:
		return []verb{removeFile}
	case c.events&appearing == 0:
		return []verb{touch}
	case now.kind == unix.S_IFDIR:
		return []verb{makeFolder}
	case old != nil && !old.is(now.identity):
		return []verb{touch, makeFile, touch} // first for those who watch the old file itself
	}
	return []verb{makeFile, touch}
}

// guardOrder returns the order that the guard is carrying out, if this request is the guard's and for that path.
func (f *filesystem) guardOrder(in *fuse.InHeader, dir *node, name string) (order, bool) {
	if !f.guard.sent(in) {
		return order{}, false
	}
	path, err := dir.child(name)
	o := f.guard.current.Load()
	if err != nil || o == nil || o.Path != path {
		return order{}, false
	}
	return *o, true
}

// fakeLookup shows the guard a name as it was before the change. The kernel may not cache the answer.
func (f *filesystem) fakeLookup(o order, out *fuse.EntryOut) error {
	var placeholder info
	switch o.Verb {
	case removeFile:
		placeholder.kind = unix.S_IFREG
	case removeFolder:
		placeholder.kind = unix.S_IFDIR
	default:
		return unix.ENOENT
	}
	placeholder.attr = fuse.Attr{Mode: placeholder.kind, Nlink: 1, Owner: f.tree.root.attr.Owner}
	f.tree.add(placeholder).giveToKernel(out)
	out.SetEntryTimeout(0)
	return nil
}

// fakeMake hands over what is on the disk, unless it is of another kind than the guard is making:
// the kernel would drop that answer without ever forgetting the node.
func (f *filesystem) fakeMake(in *fuse.InHeader, dir *node, name string, out *fuse.EntryOut) error {
	o, _ := f.guardOrder(in, dir, name)
	e, err := f.refreshEntry(dir, name)
	if err != nil {
		return err
	}
	if n := e.node; o.Verb == makeFile && n.kind == unix.S_IFREG || o.Verb == makeFolder && n.isDir() {
		n.giveToKernel(out)
		out.SetAttrTimeout(0)
		return nil
	}
	f.tree.prune(e.node)
	return unix.EEXIST
}

func (f *filesystem) fakeRemove(dir *node, name, path string) error {
	if _, err := f.disk.infoAt(path); !isMissing(err) {
		return unix.EBUSY // it is back
	}
	dir.remove(name)
	return nil
}
