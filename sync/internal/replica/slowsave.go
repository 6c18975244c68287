package replica

import (
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// slowestSave is how long after removing a note a program may still be in the middle of saving it.
const slowestSave = time.Minute

// A staleRemoval is a deletion by a process that had not seen the text that it deleted. If it was the
// first half of a save that outlasted the grace, the second half would silently drop that text.
type staleRemoval struct {
	by        settle.Process
	was       baseline
	tombstone note.ID
}

// noteRemoval reports whether the capture that has just replaced a baseline was a staleRemoval.
func (r *Replica) noteRemoval(rec *record, was baseline, by settle.Process) bool {
	if seen := r.readers.seen(by, rec); seen.IsZero() || seen == was.rev || !was.exists() || was.notice || rec.file.exists() {
		return false
	}
	gone, _ := r.revision(rec, rec.file.rev)
	if gone.Kind != note.Save || gone.Move != "" {
		return false
	}
	rec.removal = &staleRemoval{by, was, gone.ID}
	return true
}

// resumeGrace undoes a staleRemoval when its process goes on to write the note, which is then merely
// missing again, and the save is judged like any other.
func (r *Replica) resumeGrace(rec *record, by settle.Process) {
	removal := rec.removal
	if removal == nil || removal.by != by || removal.tombstone != rec.file.rev {
		return
	}
	rec.removal = nil
	was := removal.was
	gone, _ := r.revision(rec, removal.tombstone)
	last, _ := r.revision(rec, was.rev)
	body, ok := r.body(rec, was.body)
	if !ok || rec.forgot(last) || r.Now().Sub(gone.Time) > slowestSave {
		r.readers.saw(by, rec) // it knows of its own deletion
		return
	}
	back := note.Revision{Path: was.path, Kind: note.Restore, Program: by.Name, Parents: []note.ID{gone.ID}}
	was.rev = r.draft(rec, back.WithBody(body), body).ID
	r.setBaseline(rec, was, false)
	r.settler.NoticeMissing(was.path, r.Now())
}
