package seen

import (
	"cmp"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Removal is a deletion or move by a process that had not seen the text that it took away. If it was
// the first half of a save, the second half would silently drop that text.
type Removal struct {
	Capture
	Path string
	by   *member
	saw  Basis
}

// Removed is told of a capture that took a note's text away. It must come before Saved.
func (rs *Readers) Removed(save settle.Save, c Capture) {
	// The read of a tool that shows what it deletes must not hide the one that the model has.
	if saw := rs.View(save.By, c.Name, c.Began).oldest(); saw.Torn || saw.Rev != c.Before && !saw.Rev.IsZero() {
		rs.removals[c.Name] = Removal{c, save.Path, rs.member(save.By), saw}
	}
}

// Resume comes before an operation. If that goes on with a save that its session began with a Removal,
// however long ago, it has undo put the text back, so that the save is judged like a quick one.
func (rs *Readers) Resume(op settle.Op, undo func(Removal) bool) {
	if len(rs.removals) == 0 || op.Kind != settle.Open && op.Kind != settle.Rename {
		return
	}
	name := note.NameOf(cmp.Or(op.To, op.Path))
	r, ok := rs.removals[name]
	if !ok {
		return
	}
	writer := rs.member(op.By)
	if writer == nil || writer.head().memory != r.by.head().memory {
		return
	}
	delete(rs.removals, name)
	if undo(r) {
		rs.knowledge(writer.memory, name).own = sightings{rs.sighting(sighting{rev: r.saw.Rev, torn: r.saw.Torn})}
	}
}
