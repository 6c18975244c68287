package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A Choice is a way to settle a conflict.
type Choice string

const (
	KeepMine   Choice = "mine"
	TakeTheirs Choice = "theirs"
	MergeBoth  Choice = "merge"
)

// Resolve settles a note against all of its siblings, or against the one that e.Path names. The new
// revision descends only from what the files show, so a head that has arrived since stays in conflict.
func (r *Replica) Resolve(e Edit, choice Choice) (history.Fact, error) {
	named := e.Path
	return r.edit(func() (made history.Revision, err error) {
		if rec := r.ledger.Owner(named); rec != nil {
			e.Path = rec.Path()
		} else if note.IsSibling(named) {
			return made, history.Refuse(fs.ErrNotExist, "%s is not the conflict file of any note", named)
		}
		rec, err := r.editable(e)
		if err != nil {
			return made, err
		}
		sides, err := r.sides(rec, named, choice)
		switch {
		case err != nil:
			return made, err
		case len(sides) < 2 && !rec.InConflict() && rec.Dropped().Listed(r.parts.Now()):
			return r.resolveDropped(rec, choice, e)
		case len(sides) < 2:
			return made, noConflict(e.Path)
		case choice == MergeBoth:
			return r.resolveByMerging(rec, sides, e)
		}
		return r.resolveByChoosing(rec, sides, choice, e)
	})
}

// sides returns this machine's version of a note, and then the ones that it is being settled against.
func (r *Replica) sides(rec *ledger.Record, named string, choice Choice) ([]history.Version, error) {
	sides := []history.Version{nil}
	if own, ok := rec.Revision(rec.File().Rev); ok {
		sides[0] = rec.WithEquals(own)
	}
	for _, b := range rec.Siblings() {
		// Rule: A resolution settles only the sibling that it names.
		if b.Path != named && !note.IsNote(named) {
			continue
		}
		switch {
		case choice == KeepMine:
			b.Rev = r.tree.GivenUp(rec, b, rec.File().Body)
		case choice == TakeTheirs && b.Edited && (b.Path == named || len(rec.Siblings()) == 1):
			return nil, hint.With(history.Refuse(fs.ErrInvalid, "%s has been edited, and no longer shows their version", b.Path),
				"to keep those edits, move it over the note; to take their version without the edits, run ohmem restore NOTE@%.8s", b.Rev)
		}
		if rev, ok := rec.Revision(b.Rev); ok {
			sides = append(sides, rec.WithEquals(rev))
		}
	}
	if choice == KeepMine && note.IsNote(named) {
		// A version whose text is lost can never be shown, and this is the way past it.
		for _, v := range rec.Versions() {
			if _, here := rec.Body(v.Body()); !here && !slices.ContainsFunc(v, r.expected) {
				sides = append(sides, v)
			}
		}
	}
	return sides, nil
}

// resolveByMerging merges every side that it can, and fails only if that is none.
func (r *Replica) resolveByMerging(rec *ledger.Record, sides []history.Version, e Edit) (made history.Revision, err error) {
	if sides[0] == nil {
		return made, history.Decline("%s cannot be merged: this machine has no version of it", rec.Path())
	}
	switch merge := r.merger.asked(rec, sides); {
	case merge.Settles() > 0:
		err = r.draftBy(e, rec, func(ed ledger.Editor) { made = ed.RecordMerge(merge, e.Program) })
		return made, err
	case errors.Is(merge.Obstacle(), history.ErrConflict):
		return made, hint.With(fmt.Errorf("%s cannot be merged: %w", rec.Path(), merge.Obstacle()),
			"edit the note as you want it, then remove its .conflict.md file")
	default:
		return made, merge.Obstacle()
	}
}

func (r *Replica) resolveByChoosing(rec *ledger.Record, sides []history.Version, choice Choice, e Edit) (made history.Revision, err error) {
	var chosen history.Revision
	switch {
	case choice == TakeTheirs && len(sides) > 2:
		return made, hint.With(history.Refuse(fs.ErrInvalid, "%s has %d other versions", rec.Path(), len(sides)-1),
			"name the conflict file to take, such as %s", rec.Siblings()[0].Path)
	case choice == TakeTheirs:
		chosen = sides[1][0]
	case choice != KeepMine:
		return made, history.Refuse(fs.ErrInvalid, "%q is not a way to resolve a conflict", choice)
	case sides[0] != nil:
		chosen = sides[0][0]
	}
	body, err := rec.Text(chosen)
	if err != nil {
		return made, err
	}
	rev := note.Revision{
		Path: rec.Path(), Kind: note.Resolution, Program: e.Program, Body: chosen.Body, Size: chosen.Size,
		Parents: slices.Concat(sides...).IDs(),
	}
	if chosen.Deleted() {
		rev.Move = chosen.Move
	}
	err = r.draftBy(e, rec, func(ed ledger.Editor) { made = ed.Draft(rev, body) })
	return made, err
}
