package settle

import (
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// rename returns the move first, and then the saves that it finishes. The old name has its grace all the
// same, since the file may only have been moved aside.
func (s *Settler) rename(op Op, now time.Time) []Save {
	saves := []Save{{Kind: Moved, From: op.Path, Path: op.To, By: op.By}}
	if op.Exchange {
		saves = append(saves, Save{Kind: Moved, From: op.To, Path: op.Path, By: op.By})
	} else {
		s.orphan(op.To)
	}
	s.moveHandles(op)
	delete(s.changes, op.To)
	saves = append(saves, s.replace(op.To, op.By, now)...)
	switch {
	case op.Exchange:
		delete(s.changes, op.Path)
		saves = append(saves, s.replace(op.Path, op.By, now)...)
	case note.IsSibling(op.Path) && note.IsNote(op.To):
		// No editor saves this way: the user has taken their version, in one revision.
		delete(s.changes, op.Path)
		saves = append(saves, Save{Path: op.Path, By: op.By, Replaces: true})
	default:
		s.remove(op.Path, op.By, now)
	}
	s.moveChanges(op, now)
	return saves
}

// moveChanges makes the saves in progress follow a folder, and starts those that it brings into view.
func (s *Settler) moveChanges(op Op, now time.Time) {
	moved := s.lift(op.Path, op.To, op.By, now)
	if op.Exchange {
		maps.Copy(moved, s.lift(op.To, op.Path, op.By, now))
	}
	maps.Copy(s.changes, moved)
	for _, id := range slices.Sorted(maps.Keys(s.handles)) {
		h := s.handles[id]
		if c := s.changes[h.path]; h.active && note.IsMarkdown(h.path) && (c == nil || c.cause != writing) {
			s.modify(id, !h.appends, h.wrote, now)
		}
	}
}

// lift takes the saves in progress out of a folder, and returns them under its new name.
func (s *Settler) lift(from, to string, by Process, now time.Time) map[string]*change {
	moved := map[string]*change{}
	for _, path := range s.below(from) {
		if c := s.changes[path]; c.cause == writing {
			s.remove(path, by, now)
			c.Path = to + path[len(from):]
			if note.IsMarkdown(c.Path) {
				moved[c.Path] = c
			}
		}
	}
	return moved
}

func (s *Settler) moveHandles(op Op) {
	for _, h := range s.handles {
		if note.Within(h.path, op.Path) {
			h.path = op.To + h.path[len(op.Path):]
		} else if op.Exchange && note.Within(h.path, op.To) {
			h.path = op.Path + h.path[len(op.To):]
		}
	}
}

// orphan cuts the handles of a file that has lost its name.
func (s *Settler) orphan(path string) {
	for _, h := range s.handles {
		if h.path == path {
			h.path = ""
		}
	}
}

// below lists, in order, the files in a folder that are in the middle of a save.
func (s *Settler) below(folder string) (paths []string) {
	for path := range s.changes {
		if path != folder && note.Within(path, folder) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
