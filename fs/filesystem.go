//go:build linux

package fs

import (
	"errors"
	"log/slog"
	gosync "sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// cacheTime is how long the kernel may trust names and attributes unless told otherwise.
const cacheTime = time.Hour

// vault is the part of [sync.Vault] that a mount uses.
type vault interface {
	Do(op sync.Op, act func() error) error
	Attach(changed func(paths []string)) (detach func(), err error)
}

// A filesystem answers the kernel's requests. What it leaves out the kernel does by itself:
// locks, opening folders, seeking, and copying ranges by plain reads and writes.
type filesystem struct {
	fuse.RawFileSystem
	vault         *borrowedVault
	disk          file // the directory under the mount
	allowOther    bool // and so the kernel checks each caller against the modes
	log           *slog.Logger
	guard         *guard
	announcements chan change // waiting to be announced
	handles       gosync.Map  // *handle by its id

	// mu is held from working out a path until the disk, the vault and the tree agree on the
	// result, so no rename comes between. It is taken before the vault's mutex.
	mu         gosync.Mutex
	kernel     *fuse.Server // nil unless mounted
	tree       *tree
	watcher    *watcher
	callers    *callers
	retries    retries
	turns      turns
	lastHandle sync.Handle
}

func newFilesystem(v vault, disk file, g *guard, log *slog.Logger) (*filesystem, error) {
	root, err := disk.infoAt("")
	if err != nil {
		return nil, err
	}
	w, err := newWatcher(disk, log)
	if err != nil {
		return nil, err
	}
	f := &filesystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		vault:         &borrowedVault{vault: v},
		disk:          disk,
		log:           log,
		guard:         g,
		announcements: make(chan change, backlog),
		tree:          newTree(root),
		watcher:       w,
		callers:       newCallers(),
	}
	f.retries = retries{mu: &f.mu, release: f.release, of: map[thread]*retry{}}
	f.turns = turns{limit: turnTime, ended: gosync.NewCond(&f.mu)}
	return f, nil
}

func (f *filesystem) Init(kernel *fuse.Server) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kernel = kernel
}

// OnUnmount releases the handles whose last request the kernel dropped with the connection.
func (f *filesystem) OnUnmount() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kernel = nil
	f.retries.endAll()
	for _, h := range f.handles.Range {
		f.release(h.(*handle))
	}
	f.callers.close()
}

// serve runs a request on its node, under the mutex.
func (f *filesystem) serve(in *fuse.InHeader, answer func(*node) error) fuse.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	n := f.tree.nodes[in.NodeId]
	if n == nil {
		return fuse.Status(unix.ESTALE)
	}
	return f.status(answer(n))
}

func (f *filesystem) status(err error) fuse.Status {
	if err == nil {
		return fuse.OK
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return fuse.Status(errno)
	}
	f.log.Warn("a file operation failed", "error", err)
	return fuse.EIO
}

// report tells the vault of an operation that has happened already and so cannot be refused.
func (f *filesystem) report(op sync.Op) {
	if err := f.vault.Do(op, nil); err != nil {
		f.log.Warn("a change was not recorded", "path", op.Path, "error", err)
	}
}

func (f *filesystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	var st unix.Statfs_t
	err := unix.Fstatfs(int(f.disk), &st)
	*out = fuse.StatfsOut{
		Blocks: st.Blocks, Bfree: st.Bfree, Bavail: st.Bavail, Files: st.Files, Ffree: st.Ffree,
		Bsize: uint32(st.Bsize), Frsize: uint32(st.Frsize), NameLen: uint32(st.Namelen),
	}
	return f.status(err)
}
