package seen

import (
	"cmp"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Removal is a deletion or a move, and is kept until its note next changes or has a file. It may be the
// first half of a save: if its session writes the name again, however much later, that is judged as if it
// had followed at once.
type Removal struct {
	Capture
	by *member
}

// removalBy returns the removal that a save by a writer would go on with.
func (rs *Readers) removalBy(writer *member, name note.Name) (Removal, bool) {
	r, ok := rs.removals.Peek(name)
	return r, ok && writer != nil && writer.head().memory == r.by.head().memory
}

// Resumes returns the removal that an operation goes on with, if its writer may not have seen the text
// that was removed. That text has to come back before the save can be judged against it.
func (rs *Readers) Resumes(op settle.Op) (Removal, bool) {
	if rs.removals.Len() == 0 || op.Kind != settle.Open && op.Kind != settle.Rename {
		return Removal{}, false
	}
	name := note.NameOf(cmp.Or(op.To, op.Path))
	r, ok := rs.removalBy(rs.member(op.By), name)
	if !ok {
		return Removal{}, false
	}
	view := rs.View(op.By, name, r.Began)
	read := view.Revisions()
	return r, view.Torn() || len(read) > 0 && !slices.Contains([]note.ID{{}, r.Before, r.After}, read[0])
}

// Arrived says that check-out has given a note a file.
func (rs *Readers) Arrived(name note.Name) { rs.removals.Remove(name) }

// Undo says that a removed text is back, so that whoever had seen it no longer knows the note to be gone.
func (rs *Readers) Undo(r Removal) {
	children, _ := rs.children.Peek(r.Parent)
	rs.children.Add(r.Parent, slices.DeleteFunc(children, func(c child) bool { return c.rev == r.After }))
}
