// Package settle decides what a save, a move and a deletion are: file operations in, saves out. However
// a program goes about it, one save comes out once, whole, and before anything destroys it. It is
// pure, and is told the time.
package settle

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

const (
	// Grace is how long a file must stay away to count as deleted. Editors move the old file aside
	// while they save.
	Grace = 400 * time.Millisecond
	// Quiet is how long a burst of appends, or of writes that bypassed the mount, must pause.
	Quiet = 100 * time.Millisecond

	// Tick is how often a Settler that is not idle should be asked what is due.
	Tick = 20 * time.Millisecond

	longestBurst = 2 * time.Second
	lateRelease  = 250 * time.Millisecond // the kernel sends RELEASE after close has returned
	maxReaders   = 256
	maxWriters   = 16
)

// A Settler follows the files that are between one save and the next. The zero value is ready.
type Settler struct {
	handles  map[Handle]*handle
	changes  map[string]*change
	arrivals map[note.Hash][]Arrival
}

type handle struct {
	path       string // empty once the file has no name
	by         Process
	opened     time.Time
	appends    bool
	onlyWrites bool      // it can neither read nor append
	afresh     bool      // it only writes and began with an empty file, so its text is all its own
	active     bool      // it has a part in the change that is waiting on path
	closing    time.Time // when it was flushed, unless it has been written since
	wrote      bool
}

// A change is a save in the making.
type change struct {
	Save
	cause   cause
	written bool   // there is more to it than a truncation
	last    Handle // of the last write
	began   time.Time
	due     time.Time // zero while it waits for a release
}

type cause int

const (
	writing  cause = iota
	removal        // the file is gone, for now
	external       // something happened that was not seen in detail
)

// Due returns the saves whose time has come.
func (s *Settler) Due(now time.Time) []Save {
	if s.Idle() {
		clear(s.arrivals) // nothing is missing that could have moved to them
	}
	var paths []string
	for path, c := range s.changes {
		if !c.due.IsZero() && !c.due.After(now) {
			paths = append(paths, path)
		}
	}
	return s.take(paths...)
}

// Awaited returns until when a command should wait in order to see every finished save, or the zero
// time. A save that is still being written is not waited for.
func (s *Settler) Awaited() (until time.Time) {
	for _, c := range s.changes {
		until = later(until, c.due)
	}
	for _, h := range s.handles {
		if h.active && !h.closing.IsZero() && s.changes[h.path] != nil {
			until = later(until, h.closing.Add(lateRelease))
		}
	}
	return until
}

// Missing yields the files that are gone and not yet taken for deleted, each with when it went.
func (s *Settler) Missing() iter.Seq2[string, time.Time] {
	return func(yield func(string, time.Time) bool) {
		for path, c := range s.changes {
			if c.Kind == Deleted && !yield(path, c.Went) {
				return
			}
		}
	}
}

// Drain returns every waiting save that is not still being written, for when no more will be seen.
func (s *Settler) Drain() []Save {
	return s.take(slices.DeleteFunc(slices.Collect(maps.Keys(s.changes)), func(path string) bool {
		return s.changes[path].cause == removal || !s.finished(path)
	})...)
}

// Unsettled reports whether a file is in the middle of a save, and so must not be captured.
func (s *Settler) Unsettled(path string) bool { return s.changes[path] != nil }

// Idle reports whether no file is in the middle of a save.
func (s *Settler) Idle() bool { return len(s.changes) == 0 }

// InUse reports whether a file is open for writing or in the middle of a save, and so must not be
// replaced.
func (s *Settler) InUse(path string) bool { return s.Unsettled(path) || s.isOpen(path) }

func (s *Settler) isOpen(path string) bool {
	return s.anyHandle(path, func(*handle) bool { return true })
}

// Demand returns the save to capture before a file is relied on. It ends a burst of appends early, if no
// writer has the file open. Otherwise it stands for whatever may have gone unseen.
func (s *Settler) Demand(path string) Save {
	if c := s.changes[path]; c == nil || c.cause != writing || s.isOpen(path) {
		return unseenSave(path)
	}
	return s.take(path)[0]
}

func unseenSave(path string) Save { return Save{Path: path, Replaces: true, Unseen: true} }

// finished reports whether what is on disk is probably all that its writers meant to write.
func (s *Settler) finished(path string) bool {
	if !s.changes[path].Replaces {
		return true
	}
	return !s.anyHandle(path, func(h *handle) bool { return h.active && (!h.wrote || h.closing.IsZero()) })
}

func (s *Settler) anyHandle(path string, test func(*handle) bool) bool {
	for _, h := range s.handles {
		if h.path == path && test(h) {
			return true
		}
	}
	return false
}

// take ends changes, and returns their saves in order of path. Missing files come last, when the notes
// that they may have moved to are known, and in the order they went, so that a move begins at its start.
func (s *Settler) take(paths ...string) (saves []Save) {
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(s.Went(a).Compare(s.Went(b)), cmp.Compare(a, b)) })
	for _, path := range paths {
		if c := s.changes[path]; c != nil {
			c.Unseen = c.cause != writing // whatever stands where a file was removed bypassed the mount
			saves = append(saves, c.Save)
			delete(s.changes, path)
		}
		for _, h := range s.handles {
			h.active = h.active && h.path != path
		}
	}
	return saves
}

// Went returns when a missing file was first missed, and the zero time for any other.
func (s *Settler) Went(path string) time.Time {
	if c := s.changes[path]; c != nil {
		return c.Went
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
