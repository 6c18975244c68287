package ops

import (
	"cmp"
	"context"
	"slices"

	"ohmem/sync"
)

// A Ref names a revision by a path that its note has or had, and at least the start of its id.
type Ref struct {
	Path     string          `json:"path"`
	Revision sync.RevisionID `json:"revision"`
}

func revisionsOf(refs []Ref) (revisions []sync.Revision) {
	for _, ref := range refs {
		revisions = append(revisions, sync.Revision{Path: ref.Path, ID: ref.Revision})
	}
	return revisions
}

// A RevertRequest names either some revisions or a session, by at least the start of its id.
type RevertRequest struct {
	Revisions []Ref  `json:"revisions"`
	Session   string `json:"session"`
	DryRun    bool   `json:"dry_run"`
	Program   string `json:"program"`
}

// A Reversal is what a revert does to a note.
type Reversal struct {
	sync.Reversal
	Diff string `json:"diff,omitempty"` // unified; only a dry run has it
}

// Revert undoes some revisions and keeps all other work. It returns, by path, the notes that change and
// those that it cannot decide.
func (m *Memory) Revert(ctx context.Context, r RevertRequest) ([]Reversal, error) {
	plan, err := m.planRevert(ctx, r)
	if err == nil && !r.DryRun {
		plan, err = m.Vault.Revert(plan, r.Program)
	}
	reversals := make([]Reversal, len(plan))
	for i, step := range plan {
		if reversals[i].Reversal = step; r.DryRun {
			reversals[i].Diff = Unified(step.Path, cmp.Or(step.To, "/dev/null"), step.Old, step.New)
		}
	}
	slices.SortFunc(reversals, func(a, b Reversal) int { return cmp.Compare(a.Path, b.Path) })
	return reversals, err
}

func (m *Memory) planRevert(ctx context.Context, r RevertRequest) ([]sync.Reversal, error) {
	switch {
	case (r.Session == "") == (len(r.Revisions) == 0):
		return nil, Invalid("revert takes either revisions or a session")
	case r.Session == "":
		return m.Vault.PlanRevert(ctx, revisionsOf(r.Revisions))
	}
	log, err := m.Vault.Log("", 0)
	if err != nil {
		return nil, err
	}
	session, err := FindSession(log, r.Session)
	if err != nil {
		return nil, err
	}
	return m.Vault.PlanRevertSession(ctx, session)
}
