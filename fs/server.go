//go:build linux

package fs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	gosync "sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Server is a running mount.
type Server struct {
	source source
	device uint64 // the number that its files have, and those of its copies
	fs     *filesystem
	second *secondMount
	done   chan struct{}
}

// Mount lays a mount over dir, the vault's memory directory, and returns when it is ready. The
// calling process must not use paths under dir from then on, nor close the vault before [Server.Wait]
// or [Server.ReleaseVault] returns.
func Mount(v *sync.Vault, dir string, o Options) (*Server, error) { return mount(v, dir, o) }

func mount(v vault, dir string, o Options) (*Server, error) {
	point, err := freeMountPoint(dir)
	if err != nil {
		return nil, err
	}
	disk, err := unix.Open(point, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: dir, Err: err}
	}
	s := &Server{source: newSource(), done: make(chan struct{})}
	log := cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	g := &guard{argv: o.Guard, source: s.source, log: log}
	s.second = &secondMount{argv: o.Relay, first: s.source, log: log}
	s.fs, err = newFilesystem(v, file(disk), g, log)
	if err != nil {
		file(disk).close()
		return nil, fmt.Errorf("cannot mount %s: %w", dir, err)
	}
	s.fs.allowOther = o.AllowOther
	if err := s.start(v, point); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// freeMountPoint returns dir's real path if a mount can be made there.
func freeMountPoint(dir string) (string, error) {
	if err := Available(); err != nil {
		return "", err
	}
	point, condition, err := inspect(dir)
	switch condition {
	case Mounted:
		return "", errMounted(dir)
	case Dead:
		return "", hint.With(fmt.Errorf("%s is under a mount whose process has ended", dir), "run `%s -uz` on it", helper)
	}
	return point, err
}

// start has the guard running before there is a mount for it to clear.
func (s *Server) start(v vault, point string) error {
	if err := s.fs.guard.start(); err != nil {
		return err
	}
	detach, err := v.Attach(s.fs.checkedOut)
	if err != nil {
		return err
	}
	s.fs.vault.detach = gosync.OnceFunc(detach)
	kernel, err := s.connect(point)
	if err != nil {
		s.fs.vault.detach()
		return fmt.Errorf("cannot mount %s: %w", point, err)
	}
	s.device = s.source.device()
	go s.run(kernel)
	return nil
}

func (s *Server) connect(point string) (*fuse.Server, error) {
	requests, err := connect(point, s.source, s.fs.allowOther)
	if err != nil {
		return nil, err
	}
	kernel, err := fuse.NewServer(s.fs, fmt.Sprint("/dev/fd/", requests), s.options())
	if err != nil {
		return nil, errors.Join(err, unmount(point, true))
	}
	return kernel, nil
}

func (s *Server) options() *fuse.MountOptions {
	return &fuse.MountOptions{
		MaxWrite: maxTransfer,
		Logger:   slog.NewLogLogger(s.fs.log.Handler(), slog.LevelWarn),
		// The kernel caches no extended attributes, and would ask for them at each write and each line of ls -l.
		DisableXAttrs:        true,
		DisableSplice:        true,
		ExtraCapabilities:    fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_DIRECT_IO_ALLOW_MMAP,
		DisabledCapabilities: fuse.CAP_PASSTHROUGH,
	}
}

func (s *Server) run(kernel *fuse.Server) {
	defer close(s.done)
	stop := make(chan struct{})
	var helpers gosync.WaitGroup
	helpers.Go(func() { s.fs.watchDisk(stop) })
	helpers.Go(func() { s.fs.guard.supervise(stop) })
	helpers.Go(func() { s.fs.announceQueued(stop) })
	kernel.Serve()
	s.endSecond()
	close(stop)
	s.fs.watcher.wake()
	helpers.Wait()
	s.fs.vault.detach()
	s.close()
}

func (s *Server) close() {
	s.fs.guard.end()
	s.fs.watcher.close()
	s.fs.disk.close()
}

// Unmount removes the mount and any second one, or fails with [ErrBusy]. A lazy unmount uncovers the plain
// directory at once and goes on serving the programs that are inside. It is no error if the mount is gone.
func (s *Server) Unmount(lazy bool) error {
	err := s.unmountFirst(lazy)
	if err == nil {
		s.endSecond()
	}
	return err
}

func (s *Server) unmountFirst(lazy bool) error {
	const tries, pause = 5, 20 * time.Millisecond // a passing stat is enough to make a mount busy
	s.fs.guard.mu.Lock()
	defer s.fs.guard.mu.Unlock()
	for try, began := 1, time.Now(); ; try++ {
		point, ok := s.Dir()
		if !ok {
			return nil
		}
		err := unmount(point, lazy)
		switch {
		case err == nil:
			return nil
		case try < tries, time.Since(began) < answerTime && s.relayIsClosing():
			time.Sleep(pause)
		case errors.Is(err, unix.EBUSY):
			return errBusy(point, s.users())
		default:
			return err
		}
	}
}

// relayIsClosing reports whether all that is open are files whose programs have closed them in the second
// mount. The relay hears of that a moment later.
func (s *Server) relayIsClosing() bool {
	direct := usersOf(s.device)
	return len(direct) > 0 && len(s.second.through(direct)) == 0
}

func (s *Server) users() []user { return s.second.through(usersOf(s.device)) }

func (s *Server) endSecond() {
	if err := s.second.stop(); err != nil {
		s.fs.log.Warn("cannot remove the second mount", "error", err)
	}
}

// Wait returns when the mount has ended, however that came about, and all it held is released.
func (s *Server) Wait() { <-s.done }

// Dir returns where the mount is now, which changes if the project is moved. It is false once unmounted.
func (s *Server) Dir() (string, bool) {
	if m := s.source.find(); m != nil {
		return m.Mountpoint, true
	}
	return "", false
}
