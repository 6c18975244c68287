package replica

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/undo"
)

// Cases sorts some revisions by the notes that have them now.
func (r *Replica) Cases(refs []Ref) ([]*undo.Case, error) {
	var revisions []history.Revision
	err := inBatches(r.core, refs, func(ref Ref) error {
		rev, err := r.lookUp(ref)
		revisions = append(revisions, rev)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.cases(revisions, func(history.Revision) error { return nil })
}

// CasesOf is Cases for the revisions of a session. A merge is no work of its own, and is left out unless
// it was published in place of drafts.
func (r *Replica) CasesOf(session string) ([]*undo.Case, error) {
	log, err := r.Log("", 0)
	if err != nil {
		return nil, err
	}
	log = slices.DeleteFunc(log, func(f history.Fact) bool { return !f.Has(session) })
	if len(log) == 0 {
		return nil, history.Refuse(fs.ErrNotExist, "no revision is from the session %q", session)
	}
	var revisions []history.Revision
	for _, f := range log {
		if f.Kind != note.Merge || len(f.Supersedes) > 0 {
			revisions = append(revisions, f.Revision)
		}
	}
	return r.cases(revisions, func(rev history.Revision) error {
		if rev.Shared {
			return history.Decline("revision %.8s, from %s, also has changes that were made outside this session", rev.ID, rev.Machine)
		}
		return nil
	})
}

func (r *Replica) cases(revisions []history.Revision, obstacle func(history.Revision) error) ([]*undo.Case, error) {
	selection := undo.NewSelection(r.noteAt)
	err := inBatches(r.core, revisions, func(rev history.Revision) error {
		selection.Choose(rev)
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = inBatches(r.core, selection.Chosen(), func(rev history.Revision) error {
		selection.File(rev).Refuse(obstacle(rev))
		return nil
	})
	cases := selection.Cases()
	return cases, cmp.Or(err, inBatches(r.core, cases, func(c *undo.Case) error {
		selection.Trace(c)
		return nil
	}))
}

// Revert takes the steps of a plan, and gives an obstacle to each whose note has changed since or is in use.
// Names are freed before they are taken: deletions come first, then moves, and then texts.
func (r *Replica) Revert(plan []undo.Step, program string) error {
	var deletions, moves, texts []*undo.Step
	for i := range plan {
		s := &plan[i]
		switch {
		case s.Obstacle != nil:
			continue
		case !s.To.Exists():
			deletions = append(deletions, s)
			continue
		case s.From.Exists() && note.NameOf(s.From.Path) != note.NameOf(s.To.Path):
			moves = append(moves, s)
		}
		if !s.From.Exists() || !bytes.Equal(s.From.Text, s.To.Text) {
			texts = append(texts, s)
		}
	}
	if err := r.revertAll(deletions, program); err != nil {
		return err
	}
	for _, s := range moves {
		_, s.Obstacle = r.Move(Edit{Path: s.From.Path, Program: program, Base: s.Present.ID.String()}, s.To.Path)
	}
	return r.revertAll(texts, program)
}

func (r *Replica) revertAll(steps []*undo.Step, program string) error {
	for batch := range slices.Chunk(steps, batchSize) {
		err := r.update(func() error {
			var changed []*ledger.Record
			for _, s := range batch {
				if s.Obstacle == nil {
					var rec *ledger.Record
					if rec, s.Obstacle = r.revert(*s, program); s.Obstacle == nil {
						changed = append(changed, rec)
					}
				}
			}
			return r.write(changed...) // under the same lock, as for any edit
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Replica) revert(s undo.Step, program string) (*ledger.Record, error) {
	rev, e := note.Revision{Path: s.From.Path, Kind: note.Restore, Program: program}, Edit{Create: !s.From.Exists()}
	if s.To.Exists() {
		rev = rev.WithBody(s.To.Text)
		rev.Path = s.To.Path
	}
	if e.Path = rev.Path; s.From.Exists() {
		e.Base = s.Present.ID.String()
	}
	rec, err := r.editable(e)
	if err != nil {
		return nil, err
	}
	return rec, r.ledger.Update(rec, func(ed ledger.Editor) {
		ed.ClearLoss()
		r.tree.Replace(ed, rev, s.To.Text)
	})
}
