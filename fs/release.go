//go:build linux

package fs

import (
	gosync "sync"

	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// A mount namespace that was made while the notes were mounted has a copy of the mount, which outlives
// an unmount and keeps the server running. Only one process can have the vault, so such a server has to
// let go of it before the notes can be mounted again.

// ReleaseVault makes what is left of an unmounted mount read-only, and returns once the vault has been
// told of every write and may be closed. Unless forced, it fails with [ErrBusy] while a lazy unmount is
// still serving a program that was inside. Programs in other mount namespaces do not count.
func (s *Server) ReleaseVault(force bool) error {
	if !force {
		if users := s.users(); len(users) > 0 {
			return errStillInside(users)
		}
	}
	s.fs.endWrites()
	s.fs.vault.detach() // it waits for an announcement, which needs the filesystem's mutex
	return nil
}

// endWrites has the vault record the files that are open as if they were closed now. It is first told that
// their programs did not close them, so that it holds a rewrite that may be unfinished.
func (f *filesystem) endWrites() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range f.handles.Range {
		f.turns.await(h.(*handle).node, opening{}) // a save that is under way gets its turn to end
	}
	for _, h := range f.handles.Range {
		_ = f.doOnHandle(h.(*handle), sync.Op{Kind: sync.OpRelease}, func() error { return unix.EROFS })
		f.reportRelease(h.(*handle))
	}
	f.vault.release()
}

// A borrowedVault passes operations to a vault until it is released. From then on nothing could record
// a change, so it allows none.
type borrowedVault struct {
	detach func() // ends the vault's announcements, once

	mu    gosync.RWMutex
	vault vault // nil once released
}

func (b *borrowedVault) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.vault = nil
}

func (b *borrowedVault) Do(op sync.Op, act func() error) error {
	b.mu.RLock()
	defer b.mu.RUnlock()
	switch {
	case b.vault != nil:
		return b.vault.Do(op, act)
	case act == nil:
		return nil
	case op.Kind == sync.OpRead, op.Kind == sync.OpFlush, op.Kind == sync.OpFsync, op.Kind == sync.OpRelease:
		return act()
	}
	return unix.EROFS
}
