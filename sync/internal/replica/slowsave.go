package replica

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// slowestSave is how long after removing a note a program may still be in the middle of saving it.
const slowestSave = time.Minute

// A staleRemoval is a deletion or move by a process that had not seen the text that it took away. If it
// was the first half of a save that outlasted the grace, the second half would silently drop that text.
type staleRemoval struct {
	by             settle.Process
	was            baseline
	saw, tombstone note.ID
}

// noteRemoval remembers the capture that has just replaced a baseline, if it was a staleRemoval.
func (r *Replica) noteRemoval(rec *record, was baseline, by settle.Process) {
	if saw := r.readers.seen(by, rec); !saw.IsZero() && saw != was.rev && was.exists() && !was.notice && !rec.file.exists() {
		rec.removal = &staleRemoval{by, was, saw, rec.file.rev}
	}
}

// undoRemoval comes before an operation. If that ends a slow save, it drafts the removed text again and
// puts the note back in its grace, so that the save is judged like a quick one.
func (r *Replica) undoRemoval(op settle.Op) {
	if op.Kind != settle.Open && op.Kind != settle.Rename {
		return
	}
	rec := r.records[note.NameOf(cmp.Or(op.To, op.Path))]
	if rec == nil || rec.removal == nil || rec.removal.by != op.By || !r.undoable(rec) {
		return
	}
	was := rec.removal.was
	last, _ := r.revision(rec, was.rev)
	if body, ok := r.body(rec, was.body); ok && !rec.forgot(last) {
		was.rev = r.replace(rec, was.path, note.Revision{Kind: note.Restore}.WithBody(body), body).ID
		r.setBaseline(rec, was, false)
		r.readers.set(op.By, rec, rec.removal.saw)
		r.settler.After(settle.Op{Kind: settle.Unlink, Path: was.path, By: op.By}, r.Now())
	}
	rec.removal = nil
}

// undoable reports whether a note's staleRemoval is recent and the last thing that happened to its file,
// and nobody else has deleted the note as well.
func (r *Replica) undoable(rec *record) bool {
	gone, _ := r.revision(rec, rec.file.rev)
	if gone.ID != rec.removal.tombstone || gone.Kind != note.Save || r.Now().Sub(gone.Time) > slowestSave {
		return false
	}
	_, err := r.Dir.Stat(rec.removal.was.path)
	return errors.Is(err, fs.ErrNotExist) &&
		!slices.ContainsFunc(rec.heads(), func(h Revision) bool { return h.Deleted() && h.ID != gone.ID })
}
