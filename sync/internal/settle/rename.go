package settle

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

func (s *Settler) rename(op Op, now time.Time) []Save {
	if !op.Exchange {
		s.orphan(op.To)
	}
	s.moveHandles(op)
	delete(s.changes, op.To)
	saves := s.replace(op.To, op.By, now)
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
	for _, path := range s.below(op.Path) {
		if c := s.changes[path]; c.cause == writing {
			s.remove(path, op.By, now)
			if c.Path = op.To + path[len(op.Path):]; note.IsMarkdown(c.Path) {
				s.changes[c.Path] = c
			}
		}
	}
	return saves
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
