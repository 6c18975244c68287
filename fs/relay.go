//go:build linux

package fs

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

// A relayOrder says what second mount to make, and where the first is.
type relayOrder struct {
	Source       source
	Point, First string
}

// A relayAnswer is empty if the mount was made.
type relayAnswer struct{ Failure, Hint string }

// Relay is the whole work of the process that [Options].Relay starts. It serves a second mount, removes it
// when standard input ends, and returns once the last program has left it.
func Relay() error {
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	unix.Umask(0) // the kernel has applied each caller's own
	var o relayOrder
	if err := gob.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return fmt.Errorf("the relay is started only by a mount: %w", err)
	}
	kernel, err := o.mount()
	if err != nil {
		return errors.Join(err, gob.NewEncoder(os.Stdout).Encode(relayAnswer{err.Error(), hint.Of(err)}))
	}
	_ = gob.NewEncoder(os.Stdout).Encode(relayAnswer{}) // if the daemon is gone, so is the input
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = o.Source.detach() // nobody is left to tell, and the next holder of the vault tries again
	}()
	kernel.Serve()
	return nil
}

func (o relayOrder) mount() (*fuse.Server, error) {
	// The folder above the first mount moves with the project, and holding it does not keep that mount busy.
	above, err := unix.Open(filepath.Dir(o.First), unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: filepath.Dir(o.First), Err: err}
	}
	point, err := resolve(o.Point)
	if err != nil {
		return nil, err
	}
	requests, err := connect(point, o.Source, false)
	if err != nil {
		return nil, err
	}
	top := &relayTop{relay: &relay{notes: file(above).link() + "/" + filepath.Base(o.First)}}
	// With no timeouts given, the kernel keeps no name and no attribute.
	nodes := gofs.NewNodeFS(top, &gofs.Options{NullPermissions: true})
	return fuse.NewServer(onBehalf{nodes}, fmt.Sprint("/dev/fd/", requests), &fuse.MountOptions{
		MaxWrite: maxTransfer, EnableLocks: true, DisableXAttrs: true, DisableSplice: true, DisableReadDirPlus: true,
		ExtraCapabilities:    fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_DIRECT_IO_ALLOW_MMAP,
		DisabledCapabilities: fuse.CAP_PASSTHROUGH,
	})
}
