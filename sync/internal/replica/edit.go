package replica

import (
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
	"ohmem/sync/internal/worktree"
)

// ErrOutdated means that an edit was based on a revision that has been replaced.
var ErrOutdated = errors.New("the note has changed since that revision")

// An Edit says who changes a note, and on what condition.
type Edit struct {
	Path    string
	Program string
	Base    string // if set, the start of the id of a revision whose text the note must still have
	Create  bool   // the note must not exist
	By      settle.Process
	Whole   bool // By composed all of the text
}

// Write makes body the text of a note.
func (r *Replica) Write(e Edit, body []byte) (history.Fact, error) {
	if len(body) > note.MaxSize {
		return history.Fact{}, hint.With(history.Refuse(fs.ErrInvalid, "%s would be over the limit of 1 MiB for a note", e.Path), "split it")
	}
	return r.edit(func() (made history.Revision, err error) {
		rec, err := r.editable(e)
		if err != nil {
			return made, err
		}
		rev := note.Revision{Path: e.Path, Kind: note.Save, Program: e.Program}.WithBody(body)
		if rev.Body == rec.File().Body {
			return rec.Own(), nil
		}
		writer := worktree.Writer{By: e.By, Whole: e.Whole, Blind: e.Base == ""}
		err = r.draftBy(e, rec, func(ed ledger.Editor) { made = r.tree.Write(ed, rev, body, writer) })
		return made, err
	})
}

func (r *Replica) Delete(e Edit) (history.Fact, error) {
	return r.edit(func() (made history.Revision, err error) {
		rec, err := r.existing(e)
		if err != nil {
			return made, err
		}
		rev := note.Revision{Kind: note.Save, Program: e.Program}
		err = r.draftBy(e, rec, func(ed ledger.Editor) {
			made = r.tree.Replace(ed, rev, nil)
			r.readers.CreditRemoval(made.ID, e.By)
		})
		return made, err
	})
}

// Move gives a note a path that no other has.
func (r *Replica) Move(e Edit, path string) (history.Fact, error) {
	return r.edit(func() (made history.Revision, err error) {
		to, err := r.editable(Edit{Path: path, Create: true})
		if err != nil {
			return made, err
		}
		from, err := r.existing(e)
		if err != nil {
			return made, err
		}
		body, err := from.Text(from.Own())
		if err != nil {
			return made, err
		}
		arrival := note.Revision{Path: path, Kind: note.Save, Program: e.Program, Move: from.Path()}.WithBody(body)
		err = r.draftBy(e, to, func(ed ledger.Editor) {
			made = r.tree.Replace(ed, arrival, body)
			departure := r.tree.Replace(ed.Also(from), note.Revision{Kind: note.Save, Program: e.Program, Move: path}, nil)
			r.readers.CreditRemoval(departure.ID, e.By)
		})
		return made, err
	})
}

// Import adds a note from elsewhere, and reports whether that was news and whether it clashes. It
// descends from nothing, so a different note of that name becomes a conflict and is never overwritten.
// Files are written a batch at a time, and the last of them by Settle, which also reports any failure.
func (r *Replica) Import(path, program string, body []byte) (added, clash bool, err error) {
	var due []*ledger.Record
	err = r.locked(func() error {
		rec, err := r.current(path)
		if err != nil {
			return err
		}
		rev := note.Revision{Path: path, Kind: note.Import, Program: program}.WithBody(body)
		if known, ok := rec.Find(func(old history.Revision) bool { return old.Body == rev.Body }); ok {
			added, err = r.reimport(rec, known, body)
			return err
		}
		for _, h := range rec.Heads() {
			if h.Deleted() {
				rev.Parents = append(rev.Parents, h.ID)
			}
		}
		if r.ledger.Due().Len() >= batchSize {
			due = r.ledger.Due().Sorted()
		}
		return r.ledger.Update(rec, func(e ledger.Editor) {
			e.Draft(rev, body)
			added, clash = true, e.InConflict()
		})
	})
	_ = r.checkOut(due)
	return added, clash, err
}

// edit adds a revision, and returns once its file is in place.
func (r *Replica) edit(add func() (history.Revision, error)) (fact history.Fact, err error) {
	var rev history.Revision
	err = r.update(func() error {
		rev, err = add()
		if err != nil {
			return err
		}
		notes := []*ledger.Record{r.ledger.Record(rev.Path)}
		if rev.Move != "" {
			notes = append(notes, r.ledger.Record(rev.Move))
		}
		// Under the same lock, or the next edit would check its condition against the old file, and fork.
		return r.write(notes...)
	})
	if err != nil {
		return fact, err
	}
	err = r.locked(func() error {
		rec := r.ledger.Record(rev.Path)
		fact = rec.Fact(rev)
		if why, blocked := r.checkout.Obstacle(rec); blocked && rec.File().Body != rev.Body {
			return hint.With(fmt.Errorf("%s was recorded but not written: %s", rec.Path(), why.Detail), "%s", why.Hint)
		}
		return nil
	})
	return fact, err
}

// draftBy makes a change whose revisions have the byline of an edit.
func (r *Replica) draftBy(e Edit, rec *ledger.Record, change func(ledger.Editor)) error {
	return r.ledger.Update(rec, func(ed ledger.Editor) { change(ed.By(r.bylines.Of(e.By))) })
}

// editable captures a note and checks an edit's conditions against what its file holds.
func (r *Replica) editable(e Edit) (*ledger.Record, error) {
	rec, err := r.current(e.Path)
	switch {
	case err != nil:
		return nil, err
	case e.Create && rec.File().Exists():
		return nil, history.Refuse(fs.ErrExist, "%s already exists", e.Path)
	case e.Base == "":
		return rec, nil
	}
	base, err := find(rec, e.Base)
	if err == nil && base.Body != rec.File().Body {
		err = history.Refuse(ErrOutdated, "%s has changed since revision %.8s", e.Path, base.ID)
	}
	return rec, err
}

func (r *Replica) existing(e Edit) (*ledger.Record, error) {
	rec, err := r.editable(e)
	if err == nil && !rec.File().Exists() {
		err = history.Refuse(fs.ErrNotExist, "there is no note %s", e.Path)
	}
	return rec, err
}

// current returns a note's record, with its file captured, if the file can be replaced now.
func (r *Replica) current(path string) (*ledger.Record, error) {
	if !note.IsNote(path) {
		return nil, notNote(path)
	}
	err := r.tree.Capture(path)[0]
	rec := r.ledger.Record(path)
	switch {
	case err != nil:
	case r.tree.InUse(rec.File()):
		err = worktree.ErrBusy
	case !rec.File().Exists():
		err = r.tree.Free(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot change %s: %w", path, err)
	}
	return rec, nil
}
