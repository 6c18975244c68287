package replica

import (
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync/hint"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// An Edit says who changes a note, and on what condition.
type Edit struct {
	Path    string
	Program string
	Base    string // if set, the start of the id of a revision whose text the note must still have
	Create  bool   // the note must not exist
}

// Write makes body the text of a note.
func (r *Replica) Write(e Edit, body []byte) (Fact, error) {
	if len(body) > note.MaxSize {
		return Fact{}, hint.With(refuse(fs.ErrInvalid, "%s would be over the limit of 1 MiB for a note", e.Path), "split it")
	}
	return r.edit(func() (*record, Revision, error) {
		rec, err := r.editable(e)
		if err != nil {
			return nil, Revision{}, err
		}
		rev := note.Revision{Kind: note.Save, Program: e.Program}.WithBody(body)
		if rev.Body == rec.file.body {
			same, _ := r.revision(rec, rec.file.rev)
			return rec, same, nil
		}
		rev.Dropped = e.Base == "" && r.dropsNewLines(rec, body, settle.Process{Name: e.Program})
		return rec, r.replace(rec, e.Path, rev, body), nil
	})
}

// Delete deletes a note.
func (r *Replica) Delete(e Edit) (Fact, error) {
	return r.edit(func() (*record, Revision, error) {
		rec, err := r.existing(e)
		if err != nil {
			return nil, Revision{}, err
		}
		return rec, r.replace(rec, e.Path, note.Revision{Kind: note.Save, Program: e.Program}, nil), nil
	})
}

// Move gives a note a path that no other has.
func (r *Replica) Move(e Edit, path string) (Fact, error) {
	return r.edit(func() (*record, Revision, error) {
		to, err := r.editable(Edit{Path: path, Create: true})
		if err != nil {
			return nil, Revision{}, err
		}
		from, err := r.existing(e)
		if err != nil {
			return nil, Revision{}, err
		}
		current, _ := r.revision(from, from.file.rev)
		body, err := r.text(from, current)
		if err != nil {
			return nil, Revision{}, err
		}
		rev := note.Revision{Kind: note.Save, Program: e.Program, Move: from.path()}
		moved := r.replace(to, path, rev.WithBody(body), body)
		rev.Move = path
		r.replace(from, e.Path, rev, nil)
		return to, moved, nil
	})
}

// edit adds a revision, and returns once its file is in place.
func (r *Replica) edit(add func() (*record, Revision, error)) (fact Fact, err error) {
	var rec *record
	var rev Revision
	err = r.update(func() error {
		if rec, rev, err = add(); err != nil || r.behind[rec.name] == nil {
			return err
		}
		// Under the same lock, or the next edit would check its condition against the old file, and fork.
		return r.checkOut([]*record{rec})
	})
	if err != nil {
		return Fact{}, err
	}
	err = r.locked(func() error {
		if fact = rec.fact(rev); rec.blocked != nil && rec.file.body != rev.Body {
			return hint.With(fmt.Errorf("%s was recorded but not written: %s", rec.path(), rec.blocked.Detail), "%s", rec.blocked.Hint)
		}
		return nil
	})
	return fact, err
}

// editable captures a note and checks an edit's conditions against what its file holds.
func (r *Replica) editable(e Edit) (*record, error) {
	rec, err := r.current(e.Path)
	switch {
	case err != nil:
		return nil, err
	case e.Create && rec.file.exists():
		return nil, refuse(fs.ErrExist, "%s already exists", e.Path)
	case e.Base == "":
		return rec, nil
	}
	base, err := r.find(rec, e.Base)
	if err == nil && base.Body != rec.file.body {
		err = refuse(ErrOutdated, "%s has changed since revision %.8s", e.Path, base.ID)
	}
	return rec, err
}

func (r *Replica) existing(e Edit) (*record, error) {
	rec, err := r.editable(e)
	if err == nil && !rec.file.exists() {
		err = refuse(fs.ErrNotExist, "there is no note %s", e.Path)
	}
	return rec, err
}

// current returns a note's record, with its file captured, if the file can be replaced now.
func (r *Replica) current(path string) (*record, error) {
	if !note.IsNote(path) {
		return nil, notNote(path)
	}
	r.captureAll(r.settler.Hasten(path))
	rec := r.record(path)
	err := r.capture(rec, settle.Save{Path: path, Replaces: true, Unseen: true})
	if err == nil && r.inUse(rec.file) {
		err = errBusy
	}
	if err == nil && !rec.file.exists() {
		if _, err = r.Dir.Stat(path); err == nil {
			err = errors.New("something else has that name")
		} else if errors.Is(err, disk.ErrNotFolder) {
			err = errors.New("a file has the name of one of its folders")
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot change %s: %w", path, err)
	}
	return rec, nil
}

// replace adds a revision that follows what a note's file holds.
func (r *Replica) replace(rec *record, path string, rev note.Revision, body []byte) Revision {
	if rev.Path, rev.Parents = path, []note.ID{rec.file.rev}; rec.file.exists() {
		rev.Path = rec.file.path
	}
	made := r.draft(rec, rev, body)
	rec.writer = settle.Process{Name: rev.Program}
	if rev.Kind == note.Save {
		r.noteLoss(rec, rec.file, rev)
	}
	return made
}

// Import adds a note from elsewhere, and reports whether that was news and whether it clashes. It
// descends from nothing, so a different note of that name becomes a conflict and is never overwritten.
func (r *Replica) Import(path, program string, body []byte) (added, clash bool, err error) {
	err = r.locked(func() error {
		rec, err := r.current(path)
		if err != nil {
			return err
		}
		rev := note.Revision{Path: path, Kind: note.Import, Program: program}.WithBody(body)
		if _, known := r.findRevision(rec, func(old Revision) bool { return old.Body == rev.Body }); known {
			return nil
		}
		for _, h := range rec.heads() {
			if h.Deleted() {
				rev.Parents = append(rev.Parents, h.ID)
			}
		}
		r.draft(rec, rev, body)
		added, clash = true, r.conflicts[rec.name] != nil
		return nil
	})
	return added, clash, err
}
