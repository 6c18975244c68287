//go:build linux

package fs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log/slog"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
	"ohmem/sync/hint"
)

const (
	appearing = unix.IN_CREATE | unix.IN_MOVED_TO
	watched   = appearing | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MODIFY | unix.IN_CLOSE_WRITE |
		unix.IN_ATTRIB | unix.IN_EXCL_UNLINK
	watchHint = "raise fs.inotify.max_user_instances and fs.inotify.max_user_watches with sysctl"
)

// A change is something that happened to a path other than through the mount. The path "" is all of them.
type change struct {
	path   string
	events uint32 // inotify's
}

// A watcher hears of every change to the disk, and filters out those that the mount made itself.
// All but wait and wake need the filesystem's mutex.
type watcher struct {
	disk     file
	log      *slog.Logger
	inotify  file
	wakeup   file // an eventfd that ends wait
	folders  map[int32]string
	expected map[string]stamp // how the mount left each path it changed since the last drain
	suspects map[string]bool  // paths seen to have changed otherwise, whatever came after
	buf      []byte
}

func newWatcher(disk file, log *slog.Logger) (*watcher, error) {
	inotify, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, hint.With(fmt.Errorf("cannot watch the directory: %w", err), watchHint)
	}
	wakeup, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		file(inotify).close()
		return nil, err
	}
	w := &watcher{
		disk: disk, log: log, inotify: file(inotify), wakeup: file(wakeup), buf: make([]byte, 32<<10),
		folders: map[int32]string{}, expected: map[string]stamp{}, suspects: map[string]bool{},
	}
	w.add("")
	return w, nil
}

func (w *watcher) close() {
	w.inotify.close()
	w.wakeup.close()
}

// add watches a folder and those below it. Adding a moved folder again corrects its path.
func (w *watcher) add(path string) {
	var failure error
	w.disk.walk(path, func(path string, dir file) {
		id, err := unix.InotifyAddWatch(int(w.inotify), dir.link(), watched)
		if err != nil {
			failure = err
			return
		}
		w.folders[int32(id)] = path
	}, func(string, fuse.DirEntry) {})
	if failure != nil {
		w.log.Warn("some folders cannot be watched, so writes that bypass the mount may be missed", "error", failure, "hint", watchHint)
	}
}

func (w *watcher) expect(path string, s stamp) { w.expected[path] = s }

func (w *watcher) suspect(path string) {
	w.suspects[path] = true
	w.wake()
}

func (w *watcher) wake() { _, _ = unix.Write(int(w.wakeup), binary.NativeEndian.AppendUint64(nil, 1)) }

// wait returns when there may be something to drain. It stays out of Go's poller, which would
// wake a thread for each of the mount's own writes.
func (w *watcher) wait() {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(w.inotify), Events: unix.POLLIN}, {Fd: int32(w.wakeup), Events: unix.POLLIN}}, -1)
	_, _ = unix.Read(int(w.wakeup), make([]byte, 8))
}

// drain returns the changes since it was last called, each path once, in the order they ended.
func (w *watcher) drain() []change {
	all := w.read()
	for path := range w.suspects {
		all = append(all, change{path, unix.IN_MODIFY})
	}
	events, last := map[string]uint32{}, map[string]int{}
	for i, c := range all {
		events[c.path] |= c.events
		last[c.path] = i
	}
	var changes []change
	for i, c := range all {
		if last[c.path] == i && !w.isOwn(c.path) {
			changes = append(changes, change{c.path, events[c.path]})
		}
	}
	w.expected, w.suspects = map[string]stamp{}, map[string]bool{}
	for _, c := range changes {
		if c.events&(unix.IN_ISDIR|unix.IN_Q_OVERFLOW) != 0 {
			w.add(c.path)
		}
	}
	return changes
}

func (w *watcher) isOwn(path string) bool {
	want, ok := w.expected[path]
	if !ok || w.suspects[path] || path == "" {
		return false
	}
	i, _ := w.disk.infoAt(path)
	return stampOf(i.attr) == want
}

func (w *watcher) read() (all []change) {
	for {
		n, _ := unix.Read(int(w.inotify), w.buf)
		for rest := w.buf[:max(n, 0)]; len(rest) > 0; {
			id, events := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			if c, ok := w.interpret(id, events, string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))); ok {
				all = append(all, c)
			}
			rest = rest[end:]
		}
		if n < len(w.buf)-unix.SizeofInotifyEvent-unix.NAME_MAX-1 { // the queue was emptied
			return all
		}
	}
}

func (w *watcher) interpret(id int32, events uint32, name string) (change, bool) {
	if events&unix.IN_Q_OVERFLOW != 0 {
		return change{"", events}, true
	}
	dir, ok := w.folders[id]
	if events&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	path := join(dir, name)
	return change{path, events}, ok && name != "" && !sync.IsStaged(path)
}
