//go:build linux

package folder

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	st "ohmem/sync/internal/store/storetest"
)

// A process cannot exit while it waits for its own mount.
const hangsAtMost = time.Minute

type request int

const (
	lookup request = iota
	rename
	setLock
	fsync
)

// A server is a real mount of a store, which can delay or refuse requests as a NAS would.
type server struct {
	fuse.RawFileSystem
	t       *testing.T
	mounted Home // the store as one machine sees it
	direct  Home // and as another does, whose line is sound
	detach  func()
	answers sync.Map
	written atomic.Int64 // since the last fsync
}

// serve mounts a new store. Unless it passes locks on, each machine gets the lock whenever it asks.
func serve(t *testing.T, passesLocks bool) *server {
	st.Need(t, "fusermount3")
	s := &server{t: t, direct: prepared(t), mounted: Home{Dir: filepath.Join(t.TempDir(), "nas"), User: "ada"}}
	st.Want(t, os.Mkdir(s.mounted.Dir, 0o700), nil)
	s.mount(passesLocks)
	return s
}

func (s *server) mount(passesLocks bool) {
	root, err := fs.NewLoopbackRoot(s.direct.Dir)
	st.Want(s.t, err, nil)
	s.RawFileSystem = fs.NewNodeFS(root, &fs.Options{})
	mount, err := fuse.NewServer(s, s.mounted.Dir, &fuse.MountOptions{
		EnableLocks: passesLocks, DisabledCapabilities: fuse.CAP_PASSTHROUGH,
	})
	if err != nil && os.Getenv("CI") != "true" {
		s.t.Skip(err)
	}
	st.Want(s.t, err, nil)
	go mount.Serve()
	s.detach = sync.OnceFunc(func() { st.Want(s.t, exec.Command("fusermount3", "-uz", s.mounted.Dir).Run(), nil) })
	s.t.Cleanup(s.detach)
	st.Want(s.t, mount.WaitMount(), nil)
}

// on has answer called before each request of a kind, which goes ahead if it returns fuse.OK.
func (s *server) on(kind request, answer func() fuse.Status) { s.answers.Store(kind, answer) }

// hang holds every request of a kind until wake is called. The channel closes when the first arrives.
func (s *server) hang(kind request) (reached <-chan struct{}, wake func()) {
	arrived, woken := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	s.on(kind, func() fuse.Status {
		arrive()
		select {
		case <-woken:
		case <-time.After(hangsAtMost):
		}
		return fuse.OK
	})
	share := shareAt(s.mounted.Dir)
	wake = sync.OnceFunc(func() {
		close(woken)
		for share.calls() > 0 {
			time.Sleep(time.Millisecond)
		}
	})
	s.t.Cleanup(wake)
	return arrived, wake
}

func (s *share) calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running
}

func (s *server) unless(kind request, serve func() fuse.Status) fuse.Status {
	if answer, ok := s.answers.Load(kind); ok {
		if status := answer.(func() fuse.Status)(); !status.Ok() {
			return status
		}
	}
	return serve()
}

func (s *server) Lookup(cancel <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return s.unless(lookup, func() fuse.Status { return s.RawFileSystem.Lookup(cancel, in, name, out) })
}

func (s *server) Rename(cancel <-chan struct{}, in *fuse.RenameIn, from, to string) fuse.Status {
	return s.unless(rename, func() fuse.Status { return s.RawFileSystem.Rename(cancel, in, from, to) })
}

func (s *server) SetLk(cancel <-chan struct{}, in *fuse.LkIn) fuse.Status {
	return s.unless(setLock, func() fuse.Status { return s.RawFileSystem.SetLk(cancel, in) })
}

func (s *server) Write(cancel <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	s.written.Add(int64(len(data)))
	return s.RawFileSystem.Write(cancel, in, data)
}

func (s *server) Fsync(cancel <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return s.unless(fsync, func() fuse.Status { return s.RawFileSystem.Fsync(cancel, in) })
}
