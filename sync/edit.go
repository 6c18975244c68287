package sync

import (
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/settle"
)

// MaxNoteSize is the most bytes that a note can have and still sync.
const MaxNoteSize = note.MaxSize

// IsNote reports whether a path names a note: it ends in .md, is no sibling, and has no hidden part.
func IsNote(path string) bool { return note.IsNote(path) }

// IsSibling reports whether a path has the form of a conflict's other version, NAME.conflict.md.
func IsSibling(path string) bool { return note.IsSibling(path) }

// An Edit says who changes a note, and on what condition.
type Edit struct {
	Path    string
	Program string     // the name that history gives for the change
	Base    RevisionID // if set, the note must still have this revision's text, or the error is ErrOutdated
	Create  bool       // the note must not exist
	By      Process    // the agent that makes the change, if any; see [Vault.Introduce]
	Whole   bool       // By composed all of the text, so it is judged by what By has seen, and may become a conflict
}

func (e Edit) internal() replica.Edit {
	return replica.Edit{Path: e.Path, Program: e.Program, Base: string(e.Base), Create: e.Create, By: settle.Process(e.By), Whole: e.Whole}
}

// Write makes body the text of a note. Like every edit it returns once the file is in place.
func (v *Vault) Write(e Edit, body []byte) (Revision, error) {
	return edited(v.replica.Write(e.internal(), body))
}

// Delete deletes a note.
func (v *Vault) Delete(e Edit) (Revision, error) { return edited(v.replica.Delete(e.internal())) }

// Move gives a note a path that no other has.
func (v *Vault) Move(e Edit, to string) (Revision, error) {
	return edited(v.replica.Move(e.internal(), to))
}

func edited(f history.Fact, err error) (Revision, error) { return revisionOf(f), err }
