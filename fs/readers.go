//go:build linux

package fs

import (
	"golang.org/x/sys/unix"

	"ohmem/sync"
)

// The vault takes a process to have seen the text that a note had when it was opened. The kernel answers
// reads from its own pages, so this file tells the vault when that may no longer be so.

// A loss is how much of a file's text a change takes away from its readers.
type loss int

const (
	noneOfIt loss = iota
	someOfIt
	allOfIt
)

func cutTo(size int64) loss {
	if size == 0 {
		return allOfIt
	}
	return someOfIt
}

// tellReaders follows a change to a file that other processes may have open.
func (f *filesystem) tellReaders(n *node, by sync.Process, lost loss) {
	for _, h := range n.handles {
		mode := h.flags & unix.O_ACCMODE
		if h.by == by || h.entry == nil || mode == unix.O_WRONLY {
			continue
		}
		switch path, named := h.entry.path(); {
		case named && !h.granted(): // it will read the file as it is now
			f.report(sync.Op{Kind: sync.OpRead, Path: path, By: h.by})
		case lost == allOfIt, lost == someOfIt && mode == unix.O_RDONLY: // one that can write may be waiting for a lock
			f.report(sync.Op{Kind: sync.OpDisturb, Path: h.path, By: h.by})
		}
	}
}
