package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/note"
)

// A Choice is a way to settle a conflict.
type Choice string

// The choices.
const (
	KeepMine   Choice = "mine"
	TakeTheirs Choice = "theirs"
	MergeBoth  Choice = "merge"
)

// Resolve settles a note against all of its siblings, or against the one that e.Path names. The new
// revision descends only from what the files show, so a head that has arrived since stays in conflict.
func (r *Replica) Resolve(e Edit, choice Choice) (Fact, error) {
	named := e.Path
	return r.edit(func() (*record, Revision, error) {
		if rec := r.owners[named]; rec != nil {
			e.Path = rec.path()
		} else if note.IsSibling(named) {
			return nil, Revision{}, refuse(fs.ErrNotExist, "%s is not a sibling of any note", named)
		}
		rec, err := r.editable(e)
		if err != nil {
			return nil, Revision{}, err
		}
		sides, err := r.sides(rec, named, choice)
		if err != nil {
			return nil, Revision{}, err
		}
		if len(sides) < 2 {
			return nil, Revision{}, hint.With(refuse(fs.ErrNotExist, "%s has no conflict", e.Path),
				"ohmem conflicts lists the notes that do")
		}
		rev, err := r.resolve(rec, sides, choice, e.Program)
		return rec, rev, err
	})
}

// sides returns this machine's version of a note, and then the ones that it is being settled against.
func (r *Replica) sides(rec *record, named string, choice Choice) ([]version, error) {
	own, ok := r.revision(rec, rec.file.rev)
	sides := []version{nil}
	if ok {
		sides[0] = rec.withEquals(own)
	}
	for _, b := range rec.siblings {
		// Rule: A resolution settles only the sibling that it names.
		if b.path != named && !note.IsNote(named) {
			continue
		}
		switch {
		case choice == KeepMine:
			b.rev = r.givenUp(rec, b, rec.file.body)
		case choice == TakeTheirs && b.edited && (b.path == named || len(rec.siblings) == 1):
			return nil, hint.With(refuse(fs.ErrInvalid, "%s has been edited, and no longer shows their version", b.path),
				"move it over the note to take it as it is; ohmem restore NOTE@%.8s takes theirs without the edits", b.rev)
		}
		if rev, ok := r.revision(rec, b.rev); ok {
			sides = append(sides, rec.withEquals(rev))
		}
	}
	if choice == KeepMine && note.IsNote(named) {
		// A version whose text is lost can never be shown, and this is the way past it.
		for _, v := range rec.versions() {
			if _, here := r.body(rec, v.body()); !here && !slices.ContainsFunc(v, r.expected) {
				sides = append(sides, v)
			}
		}
	}
	return sides, nil
}

func (r *Replica) resolve(rec *record, sides []version, choice Choice, program string) (Revision, error) {
	var chosen Revision
	switch {
	case sides[0] == nil && choice == MergeBoth:
		return chosen, declined("%s cannot be merged: this machine has no version of it", rec.path())
	case choice == MergeBoth:
		o, err := r.mergeAll(rec, sides, true)
		if errors.Is(err, ErrConflict) {
			return chosen, hint.With(fmt.Errorf("%s cannot be merged: %w", rec.path(), err),
				"edit the note to say what it should, then remove its .conflict.md")
		} else if err != nil {
			return chosen, err
		}
		return r.recordMerge(rec, o, program), nil
	case choice == TakeTheirs && len(sides) > 2:
		return chosen, hint.With(refuse(fs.ErrInvalid, "%s has %d other versions", rec.path(), len(sides)-1),
			"name the sibling to take, such as %s", rec.siblings[0].path)
	case choice == TakeTheirs:
		chosen = sides[1][0]
	case choice != KeepMine:
		return chosen, refuse(fs.ErrInvalid, "%q is not a way to resolve a conflict", choice)
	case sides[0] != nil:
		chosen = sides[0][0]
	}
	body, err := r.text(rec, chosen)
	if err != nil {
		return chosen, err
	}
	rev := note.Revision{
		Path: rec.path(), Kind: note.Resolution, Program: program, Body: chosen.Body, Size: chosen.Size,
		Parents: slices.Concat(sides...).ids(),
	}
	if chosen.Deleted() {
		rev.Move = chosen.Move
	}
	return r.draft(rec, rev, body), nil
}
