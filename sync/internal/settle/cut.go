package settle

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// A Cut is a handle that an operation parts from its note. On a disk, whatever it wrote next would be
// lost, or mixed with another writer's bytes.
type Cut struct {
	Handle  Handle
	Path    string // of the note
	By      Process
	Appends bool
	Shares  bool // its file is still the note's, so its writes must not reach it
}

// Cuts returns the handles that an op will part from their notes, if it succeeds.
func (s *Settler) Cuts(op Op) (cuts []Cut) {
	op = s.complete(op)
	for id, h := range s.handles {
		if id != op.Handle && (h.loses(op) || h.yields(op)) && note.IsNote(h.path) {
			cuts = append(cuts, Cut{id, h.path, h.by, h.appends, h.yields(op)})
		}
	}
	slices.SortFunc(cuts, func(a, b Cut) int { return cmp.Compare(a.Handle, b.Handle) })
	return cuts
}

// complete fills in what an op on a handle leaves out.
func (s *Settler) complete(op Op) Op {
	if h := s.handles[op.Handle]; h != nil {
		op.Path, op.By = h.path, h.by
	}
	return op
}

// loses reports whether an op leaves the handle's file with no note's name. A process that removes its own
// file means it to go.
func (h *handle) loses(op Op) bool {
	switch {
	case op.Kind == Unlink:
		return h.path == op.Path && h.by != op.By
	case op.Kind != Rename:
		return false
	case note.Within(h.path, op.Path):
		return !note.IsNote(op.To + h.path[len(op.Path):])
	}
	return note.Within(h.path, op.To) && (!op.Exchange || !note.IsNote(op.Path+h.path[len(op.To):]))
}

// yields reports whether an op changes a file that another process has begun afresh. Other handles share
// their file as on a disk, since their programs may be taking turns under a lock.
func (h *handle) yields(op Op) bool {
	changes := op.Kind == Write || op.Kind == Truncate || op.Kind == Open && op.Flags&os.O_TRUNC != 0
	return changes && h.afresh && h.path == op.Path && (h.by != op.By || op.By.PID == 0)
}

// part lets go of the handles that an op has made yield.
func (s *Settler) part(op Op) {
	for _, cut := range s.Cuts(op) {
		if cut.Shares {
			delete(s.handles, cut.Handle)
		}
	}
}

// FileOf returns the name that a handle's file has now, or "" if it has none of its own.
func (s *Settler) FileOf(id Handle) string {
	if h := s.handles[id]; h != nil {
		return h.path
	}
	return ""
}

// Early returns a Cut if op appends to a note that another process has emptied and is yet to write. In
// the file, the append would be all of the note for a moment, and then be overwritten.
func (s *Settler) Early(op Op) (Cut, bool) {
	h := s.handles[op.Handle]
	if op.Kind != Write || h == nil || !h.appends {
		return Cut{}, false
	}
	c := s.changes[h.path]
	early := c != nil && c.cause == writing && c.Replaces && !c.written && c.By != h.by && note.IsNote(h.path)
	return Cut{op.Handle, h.path, h.by, true, true}, early
}

// Rewriting reports whether a file is between the start and the end of a save in place.
func (s *Settler) Rewriting(path string) bool {
	c := s.changes[path]
	return c != nil && c.cause == writing && c.Replaces
}

// A Writer is a process that has a file open for writing.
type Writer struct {
	Path string
	By   Process
}

// Lingering lists the writers that opened their files before a time, the earliest first.
func (s *Settler) Lingering(before time.Time) (writers []Writer) {
	for _, id := range slices.Sorted(maps.Keys(s.handles)) {
		if h := s.handles[id]; h.opened.Before(before) && note.IsMarkdown(h.path) {
			writers = append(writers, Writer{h.path, h.by})
		}
	}
	return writers
}
