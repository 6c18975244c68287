package settle

import (
	"os"

	"ohmem/sync/internal/note"
)

// A Replacement says that a process is about to put something else in place of a file's text.
type Replacement struct {
	Path string
	By   Process
}

// Interrupts returns the deletion whose grace op ends early. Another process's append is no new version
// of what was removed. Were it one, it would have deleted every line.
func (s *Settler) Interrupts(op Op) []Save {
	c := s.changes[op.Path]
	if op.Kind == Open && op.Flags&(os.O_APPEND|os.O_TRUNC) == os.O_APPEND && c != nil && c.cause == removal && c.By != op.By {
		return s.take(op.Path)
	}
	return nil
}

// Handover returns the burst of appends that op ends early, because it opens the file for a writer whose
// work is to be kept apart from theirs.
func (s *Settler) Handover(op Op, apart func(a, b Process) bool) []Save {
	if c := s.changes[op.Path]; op.Kind == Open && c != nil && !c.Replaces && c.written && apart(c.By, op.By) {
		return s.take(op.Path)
	}
	return nil
}

// Before returns the saves to capture before op goes ahead, and what op replaces, if anything. It
// also names a file that op would destroy with no save waiting, in case one went unseen.
func (s *Settler) Before(op Op) ([]Save, Replacement) {
	op = s.complete(op)
	h, c := s.handles[op.Handle], s.changes[op.Path]
	switch {
	case op.Kind == Open && op.Flags&(os.O_TRUNC|os.O_CREATE) != 0 && !s.startsLog(op), op.Kind == Truncate:
		return s.beforeReplacing(op.Path, op)
	case op.Kind == Write && h != nil && h.appends:
		if c != nil && c.Replaces && !h.active {
			return s.beforeDisturbing(op.Path, op.By), Replacement{}
		}
	case op.Kind == Write && h != nil:
		return s.beforeReplacing(op.Path, op)
	case op.Kind == Unlink:
		return s.beforeRemoving(op.Path, op.By), Replacement{}
	case op.Kind == Rename:
		var saves []Save
		if note.IsMarkdown(op.To) {
			saves = s.ifFinished(op.Path)
		} else {
			saves = s.beforeRemoving(op.Path, op.By)
		}
		for _, path := range s.below(op.Path) {
			saves = append(saves, s.ifFinished(path)...)
		}
		destroyed, replacement := s.beforeReplacing(op.To, op)
		return append(saves, destroyed...), replacement
	}
	return nil, Replacement{}
}

// startsLog reports whether op creates a file only to append to it.
func (s *Settler) startsLog(op Op) bool {
	return op.Flags&(os.O_APPEND|os.O_TRUNC) == os.O_APPEND && s.changes[op.Path] == nil
}

func (s *Settler) beforeReplacing(path string, op Op) ([]Save, Replacement) {
	c, h := s.changes[path], s.handles[op.Handle]
	replacement := Replacement{path, op.By}
	switch {
	case !note.IsMarkdown(path), c != nil && c.Replaces && h != nil && c.last == op.Handle:
		return nil, Replacement{}
	case c != nil && h != nil && h.active && c.Replaces:
		return s.takeAnothers(path, op.By), replacement
	}
	return s.beforeDisturbing(path, op.By), replacement
}

// beforeRemoving takes half a text for all of it. The deletion follows from that, and so takes away nothing
// that is yet to be written.
func (s *Settler) beforeRemoving(path string, by Process) []Save {
	saves := s.beforeDisturbing(path, by)
	for i := range saves {
		saves[i].Partial = false
	}
	return saves
}

func (s *Settler) beforeDisturbing(path string, by Process) []Save {
	if saves := s.takeAnothers(path, by); saves != nil {
		return saves
	}
	return s.ifFinished(path)
}

// takeAnothers ends another process's save whose text is about to go, whether or not it had finished.
func (s *Settler) takeAnothers(path string, by Process) []Save {
	if c := s.changes[path]; c != nil && c.written && (c.By != by || by.PID == 0) {
		c.Partial = !s.finished(path)
		return s.take(path)
	}
	return nil
}

func (s *Settler) ifFinished(path string) []Save {
	switch c := s.changes[path]; {
	case !note.IsMarkdown(path):
		return nil
	case c == nil:
		return []Save{{Path: path, Replaces: true}}
	case c.cause != removal && s.finished(path):
		return s.take(path)
	}
	return nil
}
