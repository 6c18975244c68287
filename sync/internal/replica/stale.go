package replica

import (
	"bytes"
	"time"

	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// justAdded is how new lines must be for their loss to be marked in the log.
const justAdded = 10 * time.Minute

// expect prepares for a process to replace a note. If it last saw an older revision, that will be the
// parent of what it saves. This is stored first, or a crash would let the save pass as an edit of text
// that its writer never saw.
func (r *Replica) expect(replacement settle.Replacement) {
	rec := r.records[note.NameOf(replacement.Path)]
	if rec == nil || rec.file.rev.IsZero() {
		return
	}
	stale := r.staleParent(rec, replacement.By)
	// Rule: A stale save descends from what its writer read.
	if stale != rec.file.stale {
		rec.file.stale, rec.file.sure = stale, false
		r.changed(rec)
	}
	// Text that is about to be overwritten in place must not exist only in this process.
	if !stale.IsZero() || replacement.InPlace && r.uncommitted(rec) {
		if err := r.flush(); err != nil {
			r.Warn(err)
		}
	}
}

func (r *Replica) staleParent(rec *record, by settle.Process) note.ID {
	id := r.readers.seen(by, rec)
	if id.IsZero() || id == rec.file.rev {
		return note.ID{}
	}
	seen, ok := r.revision(rec, id)
	current, _ := r.revision(rec, rec.file.rev)
	// Writing where a note was deleted undoes nobody's text.
	if !ok || seen.Body == current.Body || current.Deleted() && current.Move == "" {
		return note.ID{}
	}
	return id
}

// parentOf returns what a save descends from: the baseline, unless its writer was stale and it lacks
// the changes made since.
func (r *Replica) parentOf(rec *record, saved []byte) note.ID {
	old, ok := r.revision(rec, rec.file.stale)
	if !ok {
		return rec.file.rev
	}
	base, hasBase := r.body(rec, old.Body)
	current, hasCurrent := r.body(rec, rec.file.body)
	if hasBase && hasCurrent && rec.file.exists() {
		if merged, err := merge.Merge(base, saved, current); err == nil && bytes.Equal(merged, saved) {
			return rec.file.rev
		}
	}
	return old.ID
}

// dropsNewLines reports whether a save, by a process that never read the note, lacks a line that
// another writer has just added. It cannot be told from a deliberate edit, so it is only marked.
func (r *Replica) dropsNewLines(rec *record, saved []byte, by settle.Process) bool {
	recent := r.Now().Sub(time.Unix(0, rec.file.stat.Ctime)) < justAdded
	if !rec.file.exists() || !recent || !r.readers.seen(by, rec).IsZero() {
		return false
	}
	last, _ := r.revision(rec, rec.file.rev)
	if last.Local && (rec.writer == by || by == settle.Process{}) { // an unknown writer is most likely the same
		return false
	}
	spared := map[string]bool{"": true}
	spare := func(text []byte) {
		for line := range bytes.Lines(text) {
			spared[string(bytes.TrimSpace(line))] = true
		}
	}
	spare(saved)
	if len(last.Parents) > 0 {
		parent, _ := r.revision(rec, last.Parents[0])
		older, ok := r.body(rec, parent.Body)
		if !ok {
			return false
		}
		spare(older)
	}
	text, _ := r.body(rec, last.Body)
	for line := range bytes.Lines(text) {
		if !spared[string(bytes.TrimSpace(line))] {
			return true
		}
	}
	return false
}
