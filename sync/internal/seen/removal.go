package seen

import (
	"cmp"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Removal is a deletion or move by a process that may not have seen the text that it took away. If it was
// the first half of a save, the second half would silently drop that text.
type Removal struct {
	Capture
	Path string
	by   *member
	view View // that the whole save would have been judged by, had it been quick
}

// Removed is told of a capture that took a note's text away. It must come before Saved.
func (rs *Readers) Removed(save settle.Save, c Capture) {
	view := rs.View(save.By, c.Name, c.Began)
	if read := view.Revisions(); view.Torn() || len(read) > 0 && read[0] != c.Before && !read[0].IsZero() {
		rs.removals[c.Name] = Removal{c, save.Path, rs.member(save.By), view}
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
		rs.knowledge(writer.memory, name).own = rs.replay(r.view)
	}
}

// replay returns sightings that give a view again, with the same doubts however much later it is.
func (rs *Readers) replay(v View) (list sightings) {
	for _, c := range slices.Backward(v.candidates) {
		list = append(list, rs.sighting(sighting{rev: c.Rev, torn: c.Torn, blind: len(list) > 0}))
	}
	return list
}
