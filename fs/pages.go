//go:build linux

package fs

import (
	"slices"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ohmem/sync"
)

// pages says how far the kernel's cached pages of one file can be trusted. They are dropped or bypassed
// only by the answer to an open, since any other way would have the daemon wait on itself.
type pages struct {
	outdated bool // the file has changed behind them, so the next open drops them
	spoiled  bool // they may have writes that the file does not, so readers bypass them until its writers have gone
	// The file has grown behind them. The kernel may ignore the new size when it is told, and nothing shows
	// that it has taken it, so this lasts as long as the kernel knows the file.
	outgrown bool
	// The open files that were told to drop them. The kernel does so as such an open returns, which a
	// later one may overtake.
	dropping []*handle
}

// open returns the flags with which to grant a handle, given the file's other writers, and whether the
// kernel's attributes are to be dropped too.
func (p *pages) open(h *handle, writers []*handle) (flags uint32, outdated bool) {
	for _, other := range writers {
		if h.writes && other.by != h.by && (h.turn.rewrites() || other.turn.rewrites()) {
			p.spoiled = true
		}
	}
	if p.spoiled && len(writers) == 0 {
		p.spoiled, p.outdated = false, true
	}
	outdated, p.outdated = p.outdated, false
	if outdated {
		p.dropping = append(p.dropping, h)
	}
	if len(p.dropping) == 0 {
		flags |= fuse.FOPEN_KEEP_CACHE
	}
	// The vault takes a note's reader to know of every write so far, so it must not stop at an earlier size.
	behind := !h.writes && sync.IsNote(h.path) && (p.outgrown || slices.ContainsFunc(writers, func(w *handle) bool { return w.unflushed }))
	if p.spoiled && !h.writes || behind {
		flags |= fuse.FOPEN_DIRECT_IO
	}
	return flags, outdated || behind
}

func (p *pages) close(h *handle) { p.dropping = without(p.dropping, h) }
