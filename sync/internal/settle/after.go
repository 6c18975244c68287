package settle

import (
	"os"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// After takes note of an op that has succeeded, and returns the saves that it finishes.
func (s *Settler) After(op Op, now time.Time) []Save {
	s.part(op)
	h := s.handles[op.Handle]
	switch {
	case op.Kind == Read:
		s.read(op.Path, op.By)
	case op.Kind == Open:
		s.open(op, now)
	case op.Kind == Unlink:
		s.orphan(op.Path)
		s.remove(op.Path, op.By, now)
	case op.Kind == Rename:
		return s.rename(op, now)
	case op.Kind == Truncate && h == nil:
		return s.replace(op.Path, op.By, now)
	case h != nil:
		return s.use(op, h, now)
	}
	return nil
}

// Failed takes note of an op that has failed, and returns the file whose rewriting that cuts short, if any.
// A release fails when the mount takes the file away from a program that has not closed it.
func (s *Settler) Failed(op Op) (path string) {
	if h := s.handles[op.Handle]; (op.Kind == Write || op.Kind == Release) && h != nil && h.active && s.Rewriting(h.path) {
		s.changes[h.path].CutShort = true
		return h.path
	}
	return ""
}

// Found says that a file is there, and last changed at a time, in a way that was not seen. That is a save
// once it has been left alone for a while. One whose operations are being seen goes on as it was.
func (s *Settler) Found(path string, changed, now time.Time) []Save {
	age := now.Sub(changed)
	if age.Abs() >= Quiet && !s.Unsettled(path) {
		return []Save{unseenSave(path)}
	}
	if c := s.unseen(path, now); c != nil {
		c.due = burstEnd(c, now.Add(-min(max(age, 0), Quiet))) // the disk's clock may be another one
	}
	return nil
}

// Attribute names the process behind the changes at or below a path that were not seen in detail, such as a
// write through a hard link or the move of a folder.
func (s *Settler) Attribute(path string, by Process) {
	for _, c := range s.changes {
		if c.cause == external && note.Within(c.Path, path) {
			c.With = []Process{by}
		}
	}
}

// Missed says that a file is gone, though it was not seen to go, and starts its grace unless that has begun.
func (s *Settler) Missed(path string, now time.Time) {
	if !s.Went(path).IsZero() {
		return
	}
	if c := s.unseen(path, now); c != nil {
		c.startGrace(now)
	}
}

// Reopen starts a file's grace again, for a removal that has turned out to be half of a save.
func (s *Settler) Reopen(path string, by Process, now time.Time) { s.remove(path, by, now) }

func (c *change) startGrace(now time.Time) { c.Kind, c.Went, c.due = Deleted, now, now.Add(Grace) }

func (s *Settler) unseen(path string, at time.Time) *change {
	if c := s.changes[path]; c != nil && c.cause != external {
		return nil
	}
	c := s.begin(path, Process{}, at)
	if c != nil {
		c.cause, c.Replaces, c.written, c.Readers = external, true, true, nil
	}
	return c
}

func (s *Settler) read(path string, by Process) {
	if c := s.changes[path]; c != nil && !slices.Contains(c.Readers, by) {
		c.Readers = append(c.Readers[max(0, len(c.Readers)-maxReaders):], by)
	}
}

func (s *Settler) open(op Op, now time.Time) {
	if s.handles == nil {
		s.handles = map[Handle]*handle{}
	}
	h := &handle{path: op.Path, by: op.By, opened: now, appends: op.Flags&os.O_APPEND != 0}
	h.onlyWrites = op.Flags&(os.O_APPEND|os.O_RDWR) == 0
	h.afresh = h.onlyWrites && op.Flags&(os.O_TRUNC|os.O_CREATE) != 0
	s.handles[op.Handle] = h
	if op.Flags&(os.O_TRUNC|os.O_CREATE) != 0 {
		s.modify(op.Handle, !s.startsLog(op), false, now)
	} else if op.Flags&os.O_RDWR != 0 {
		s.read(op.Path, op.By)
	}
}

func (s *Settler) use(op Op, h *handle, now time.Time) []Save {
	c := s.changes[h.path]
	switch op.Kind {
	case Write:
		s.modify(op.Handle, !h.appends, true, now)
	case Truncate:
		h.afresh = h.afresh || h.onlyWrites && op.Offset == 0
		s.modify(op.Handle, true, false, now)
	case Flush:
		// Too early to capture: a shell flushes the empty file before it writes.
		h.closing = now
	case Fsync:
		if c != nil && c.Replaces && h.active {
			c.Durable = true
			return s.take(h.path)
		}
	case Release:
		delete(s.handles, op.Handle)
		if c == nil || !h.active || s.anyHandle(h.path, func(h *handle) bool { return h.active }) {
			return nil
		}
		if c.Replaces {
			return s.take(h.path)
		}
		c.due = burstEnd(c, now)
	}
	return nil
}

// modify records that a handle changed its file. A file that is not a note is followed too, by its
// handle alone, since it may be renamed onto one.
func (s *Settler) modify(id Handle, replaces, wrote bool, now time.Time) {
	h := s.handles[id]
	h.active, h.closing, h.wrote = true, time.Time{}, h.wrote || wrote
	c := s.begin(h.path, h.by, now)
	if c == nil {
		return
	}
	c.Replaces, c.written, c.last, c.Readers = c.Replaces || replaces, c.written || wrote, id, nil
	c.CutShort = c.CutShort && !wrote
	c.due = time.Time{}
	if !c.Replaces && wrote {
		c.due = burstEnd(c, now)
	}
}

// begin returns the change to a note or sibling that by is now making, and nil for any other file.
func (s *Settler) begin(path string, by Process, now time.Time) *change {
	if !note.IsMarkdown(path) {
		return nil
	}
	if s.changes == nil {
		s.changes = map[string]*change{}
	}
	c := s.changes[path]
	if c == nil || c.cause == removal {
		c = &change{Save: Save{Path: path, By: by, Replaces: c != nil}, began: now}
		s.changes[path] = c
	}
	c.cause, c.Kind, c.Went = writing, Saved, time.Time{}
	c.passTo(by)
	return c
}

func (c *change) passTo(by Process) {
	earlier := c.By
	if len(c.With) >= maxWriters {
		earlier = Process{}
	}
	if c.By != by && c.written && !slices.Contains(c.With, earlier) {
		c.With = append(c.With, earlier)
	}
	c.By = by
}

// replace records that a file's whole text changed at a stroke.
func (s *Settler) replace(path string, by Process, now time.Time) []Save {
	c := s.begin(path, by, now)
	if c == nil {
		return nil
	}
	c.Replaces, c.written, c.due, c.Readers = true, true, time.Time{}, nil
	if !s.finished(path) {
		return nil
	}
	return s.take(path)
}

func (s *Settler) remove(path string, by Process, now time.Time) {
	delete(s.changes, path)
	if c := s.begin(path, by, now); c != nil {
		c.cause, c.Replaces = removal, true
		c.startGrace(now)
	}
}

func burstEnd(c *change, now time.Time) time.Time {
	if limit := c.began.Add(longestBurst); limit.Before(now.Add(Quiet)) {
		return limit
	}
	return now.Add(Quiet)
}
