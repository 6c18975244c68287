package sync

import (
	"context"
	"io/fs"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/undo"
)

// A Reversal is what undoing some revisions does to one note.
type Reversal struct {
	Path     string     `json:"path"`               // that the note has now, or had last
	Revision RevisionID `json:"revision"`           // that it is at
	To       string     `json:"to"`                 // the path that it gets; empty if it is deleted, or left alone
	Undelete bool       `json:"undelete"`           // it is deleted now, and comes back
	Obstacle string     `json:"obstacle,omitempty"` // why it is left alone
	Old, New []byte     `json:"-"`                  // its text now, and afterwards

	step *undo.Step
}

func reversalOf(s undo.Step) Reversal {
	r := Reversal{Path: s.Present.Path, Revision: revisionID(s.Present.ID), Obstacle: reason(s.Obstacle), step: &s}
	if s.Obstacle == nil {
		r.To, r.Undelete, r.Old, r.New = s.To.Path, !s.From.Exists(), s.From.Text, s.To.Text
	}
	return r
}

// PlanRevert works out how to undo some revisions and keep all other work, by a three-way merge. It needs
// only their paths and ids, and follows their notes through moves. The plan leaves out the notes that would
// stay the same, so it is empty for what has been undone. It fetches as [Vault.Blame] does.
func (v *Vault) PlanRevert(ctx context.Context, revisions []Revision) ([]Reversal, error) {
	cases, err := v.replica.Cases(convert(revisions, Revision.ref))
	return v.plan(ctx, cases), err
}

// PlanRevertSession is [Vault.PlanRevert] for the revisions of a session. It leaves a note alone if one of
// them is shared with work from outside the session.
func (v *Vault) PlanRevertSession(ctx context.Context, session string) ([]Reversal, error) {
	cases, err := v.replica.CasesOf(session)
	return v.plan(ctx, cases), err
}

func (v *Vault) plan(ctx context.Context, cases []*undo.Case) []Reversal {
	var steps []undo.Step
	v.readingOldText(ctx, func(read history.Reader) { steps = undo.Plan(cases, read, v.replica.Holds) })
	return convert(steps, reversalOf)
}

// Revert carries out a plan, or a part of it, and returns that with an obstacle for each note that has changed
// since it was made. It adds revisions, so it can itself be undone. It makes no request.
func (v *Vault) Revert(plan []Reversal, program string) ([]Reversal, error) {
	if slices.ContainsFunc(plan, func(r Reversal) bool { return r.step == nil }) {
		return nil, history.Refuse(fs.ErrInvalid, "a plan must come from PlanRevert or PlanRevertSession")
	}
	steps := convert(plan, func(r Reversal) undo.Step { return *r.step })
	err := v.replica.Revert(steps, program)
	return convert(steps, reversalOf), err
}
