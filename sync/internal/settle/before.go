package settle

import (
	"os"

	"ohmem/sync/internal/note"
)

// A Replacement says that a process is about to put something else in place of a file's text.
type Replacement struct {
	Path    string
	By      Process
	InPlace bool // the file will be incomplete for a while
}

// Before returns the saves to capture before op goes ahead, and what op replaces, if anything. It
// also names a file that op would destroy with no save waiting, in case one went unseen.
func (s *Settler) Before(op Op) ([]Save, Replacement) {
	h := s.handles[op.Handle]
	if h != nil {
		op.Path, op.By = h.path, h.by
	}
	switch {
	case op.Kind == Open && op.Flags&(os.O_TRUNC|os.O_CREATE) != 0 && !s.startsLog(op), op.Kind == Truncate:
		return s.beforeReplacing(op.Path, op, true)
	case op.Kind == Write && h != nil && h.appends:
		if c := s.changes[op.Path]; c != nil && c.Replaces && !h.active {
			return s.ifFinished(op.Path), Replacement{}
		}
	case op.Kind == Write && h != nil:
		return s.beforeReplacing(op.Path, op, true)
	case op.Kind == Unlink:
		return s.ifFinished(op.Path), Replacement{}
	case op.Kind == Rename:
		saves := s.ifFinished(op.Path)
		for _, path := range s.below(op.Path) {
			saves = append(saves, s.ifFinished(path)...)
		}
		destroyed, replacement := s.beforeReplacing(op.To, op, false)
		return append(saves, destroyed...), replacement
	}
	return nil, Replacement{}
}

// startsLog reports whether op creates a file only to append to it.
func (s *Settler) startsLog(op Op) bool {
	return op.Flags&(os.O_APPEND|os.O_TRUNC) == os.O_APPEND && s.changes[op.Path] == nil
}

func (s *Settler) beforeReplacing(path string, op Op, inPlace bool) ([]Save, Replacement) {
	c, h := s.changes[path], s.handles[op.Handle]
	replacement := Replacement{path, op.By, inPlace}
	switch {
	case !note.IsMarkdown(path), c != nil && c.Replaces && h != nil && c.last == op.Handle:
		return nil, Replacement{}
	case c != nil && c.written && c.By != op.By:
		// Another process's text is about to go, whether or not it had finished.
		return s.take(path), replacement
	case c != nil && h != nil && h.active && c.Replaces:
		return nil, replacement
	}
	return s.ifFinished(path), replacement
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
