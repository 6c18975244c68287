package settle

import (
	"cmp"
	"time"

	"ohmem/sync/internal/note"
)

// SlowestSave is how long after removing a note a program may still be in the middle of saving it.
const SlowestSave = time.Minute

// A Removal is a deletion or move by a process that had not seen the text that it took away. If it was
// the first half of a save, the second half would silently drop that text.
type Removal struct {
	Capture
	path string
	by   Process
	saw  note.ID
	at   time.Time
}

// Removed is told of a capture that took a note's text away. It must come before Readers.AfterSave.
func (s *Settler) Removed(save Save, c Capture, now time.Time) {
	if saw := s.Readers.Seen(save.By, c.Name); !saw.IsZero() && saw != c.Before {
		if s.removals == nil {
			s.removals = map[note.Name]Removal{}
		}
		s.removals[c.Name] = Removal{c, save.Path, save.By, saw, now}
	}
}

// Resume comes before an operation. If that goes on with a save that began with a Removal, it has undo
// put the text back into the history. If undo does, the note is in its grace again, so that the save is
// judged like a quick one.
func (s *Settler) Resume(op Op, now time.Time, undo func(Removal) bool) {
	if len(s.removals) == 0 || op.Kind != Open && op.Kind != Rename {
		return
	}
	name := note.NameOf(cmp.Or(op.To, op.Path))
	r, ok := s.removals[name]
	if !ok || r.by != op.By {
		return
	}
	delete(s.removals, name)
	if now.Sub(r.at) <= SlowestSave && undo(r) {
		s.Readers.Saw(op.By, name, r.saw)
		s.remove(r.path, op.By, now)
	}
}
