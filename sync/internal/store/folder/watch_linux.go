package folder

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"ohmem/sync/internal/store"
)

// A watch hears of the swaps that this machine's processes make. It waits for the lock file to be
// closed, and not for the manifest to be renamed, because only then is the new manifest durable. A
// reader opens that file read-only, and so wakes nobody.
type watch struct {
	swapped, renew chan struct{}
	cancel         context.CancelFunc
}

// Watch returns a watch on a project, which begins with the first Renew. It does not keep a disk from
// being unmounted.
func (h Home) Watch(project string) store.Watch {
	ctx, cancel := context.WithCancel(context.Background())
	w := watch{swapped: make(chan struct{}, 1), renew: make(chan struct{}, 1), cancel: cancel}
	go w.run(ctx, filepath.Join(h.Dir, store.MemoryDir(h.User, project)))
	return w
}

func (w watch) Swapped() <-chan struct{} { return w.swapped }

func (w watch) Renew() { signal(w.renew) }

func (w watch) Close() { w.cancel() }

// run makes the one call that a hung share can block, and nobody waits for it. What fails, such as for
// lack of inotify instances or watches, is tried again at the next renewal.
func (w watch) run(ctx context.Context, dir string) {
	var events *os.File
	defer func() { _ = events.Close() }() // which a nil file allows
	for instance, watched := -1, -1; ; {
		select {
		case <-ctx.Done():
			return
		case <-w.renew:
		}
		if events == nil {
			var err error
			if instance, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
				continue
			}
			events = os.NewFile(uintptr(instance), "inotify")
			go w.forward(events)
		}
		now, err := unix.InotifyAddWatch(instance, dir, unix.IN_CLOSE_WRITE|unix.IN_ONLYDIR)
		if err == nil && now != watched {
			_, _ = unix.InotifyRmWatch(instance, uint32(watched)) // it may have gone with its folder
			watched = now
			signal(w.swapped) // for a swap between the last read and now
		}
	}
}

// forward returns when events is closed. Each event ends with a file's name, padded with zeros.
func (w watch) forward(events *os.File) {
	for buffer := make([]byte, 4096); ; {
		n, err := events.Read(buffer)
		if err != nil {
			return
		}
		if bytes.Contains(buffer[:n], []byte(lockName+"\x00")) {
			signal(w.swapped)
		}
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
