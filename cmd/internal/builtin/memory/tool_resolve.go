package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (t tool) resolve(ctx context.Context, r request) (string, error) {
	if d, ok := ops.DropOf(t.Vault.Status(), r.Path); ok && !d.Blocked {
		return t.resolveDropped(ctx, r, d)
	}
	var rev sync.Revision
	var err error
	switch {
	case r.Content != nil && r.Choice == "":
		rev, err = t.combine(ctx, r)
	case r.Content == nil && slices.Contains([]sync.Choice{sync.MergeBoth, sync.KeepMine, sync.TakeTheirs}, r.Choice):
		rev, err = t.Vault.Resolve(r.edit(), r.Choice)
	default:
		err = ops.Invalid("resolve needs either a choice (merge, mine or theirs) or content")
	}
	if errors.Is(err, sync.ErrConflict) {
		err = ops.WithHint(err, "nothing was changed; read both versions, and resolve with content that combines them")
	}
	if err != nil {
		return "", err
	}
	if left := t.LeftBy(r.Choice, r.Path); len(left) > 0 {
		return t.changed(r, "Merged only some versions of", rev) + whyLeft(left), nil
	}
	return t.changed(r, "Resolved", rev), nil
}

func whyLeft(siblings []sync.Version) string {
	var b strings.Builder
	for _, v := range siblings {
		fmt.Fprintf(&b, "not merged: %s: %s\n", note.Name(v.File), note.Line(v.Obstacle, longestHold))
	}
	return b.String()
}

func (t tool) combine(ctx context.Context, r request) (sync.Revision, error) {
	c, err := t.conflict(r.Path)
	if err != nil {
		return sync.Revision{}, err
	}
	if r.Revision == "" && !c.Mine.Revision.Deleted {
		return sync.Revision{}, ops.Invalid("resolve with content needs the revision that read gave for the note")
	}
	_, old, _ := t.Vault.Read(ctx, r.Path, "") // a deleted note has no form to keep
	body, err := orRewrite(note.Decode(old).Encode(*r.Content))
	if err != nil {
		return sync.Revision{}, err
	}
	e := r.edit()
	e.Create = r.Revision == ""
	// The edit is not Whole: keeping the agent's text would at once settle any conflict that it raised.
	rev, err := t.ResolveWith(e, body)
	if err == nil {
		t.Vault.Saw(r.agent, rev)
	}
	return rev, err
}
