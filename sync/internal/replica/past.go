package replica

import (
	"errors"
	"io/fs"

	"ohmem/sync/internal/blame"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A Ref names a revision by a path that its note has or had, and the start of its id.
type Ref struct{ Path, ID string }

func (r *Replica) lookUp(ref Ref) (history.Revision, error) {
	rec, err := r.known(ref.Path)
	if err != nil {
		return history.Revision{}, err
	}
	return find(rec, ref.ID)
}

// lookUpAny also finds a purge by its whole id, since a log lists those.
func (r *Replica) lookUpAny(ref Ref) (history.Revision, error) {
	var id note.ID
	if id.UnmarshalText([]byte(ref.ID)) == nil {
		if rev, ok := r.noteAt(ref.Path).Revision(id); ok && rev.Kind == note.Purge {
			return rev, nil
		}
	}
	return r.lookUp(ref)
}

func (r *Replica) noteAt(path string) *history.Note { return &r.ledger.Record(path).Note }

// OldText returns the text of a revision, Missing if the store may have it, or why it is gone. It is for
// reading many: a text that the store has once been found to lack is not Missing.
func (r *Replica) OldText(rev history.Revision) (body []byte, err error) {
	err = r.locked(func() error {
		body, err = r.oldText(rev)
		if _, absent := r.ledger.Absence(rev.ID); absent && errors.As(err, new(history.Missing)) {
			return history.Refuse(fs.ErrNotExist, "the text of %s@%.8s is no longer in the store, most likely because of ohmem gc", rev.Path, rev.ID)
		}
		return err
	})
	return body, err
}

// Past returns the history of a note or sibling, and the revision that it holds.
func (r *Replica) Past(path string) (past blame.Past, present history.Revision, err error) {
	err = r.locked(func() error {
		if present, err = r.revisionAt(path, ""); err == nil {
			past = blame.PastOf(r.noteAt(present.Path))
		}
		return err
	})
	return past, present, err
}

// Facts says where some revisions stand.
func (r *Replica) Facts(revisions []history.Revision) (facts []history.Fact, err error) {
	err = inBatches(r.core, revisions, func(rev history.Revision) error {
		facts = append(facts, r.noteAt(rev.Path).Fact(rev))
		return nil
	})
	return facts, err
}

// Changes returns what each of some revisions did.
func (r *Replica) Changes(refs []Ref) (changes []history.Change, err error) {
	err = inBatches(r.core, refs, func(ref Ref) error {
		rev, err := r.lookUpAny(ref)
		changes = append(changes, r.noteAt(rev.Path).Change(rev))
		return err
	})
	return changes, err
}

// Present returns what the note that had a revision is at now, under whatever name.
func (r *Replica) Present(ref Ref) (fact history.Fact, err error) {
	err = r.locked(func() error {
		rev, err := r.lookUp(ref)
		if err != nil {
			return err
		}
		n := r.noteAt(rev.Path).Follow(rev, func(history.Revision) bool { return true })
		fact = n.Fact(n.Own())
		fact.Path = n.Path()
		return nil
	})
	return fact, err
}

// Holds returns the hash of the note at a path, which is zero if there is none.
func (r *Replica) Holds(path string) note.Hash {
	return get(r.core, func() note.Hash { return r.noteAt(path).File().Body })
}
