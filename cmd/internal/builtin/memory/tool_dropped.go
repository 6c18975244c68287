package memory

import (
	"context"
	"fmt"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// droppedWarning does not quote the lines, which may have been taken out for holding a secret.
func droppedWarning(s sync.Status, path string) string {
	d, ok := ops.DropOf(s, path)
	if !ok {
		return ""
	}
	first := ""
	if d.Blocked {
		first = "once the conflict is settled, "
	}
	return fmt.Sprintf("dropped: %s that another machine or session had just added, most recently removed in revision %s; "+
		"%sresolve with the choice merge to undo that, or mine if the removal was intended\n", views.Count(len(d.Lines), "line"), ops.Short(d.Revision), first)
}

// resolveDropped wants the very revision that was read, and not just its text. Keeping mine in a conflict
// leaves the text as it is, so a repeat of that call would otherwise give up the lines too.
func (t tool) resolveDropped(ctx context.Context, r request, d ops.Drop) (string, error) {
	present, _, err := t.Vault.Read(ctx, r.Path, "")
	if err != nil {
		return "", err
	}
	if !r.names(present) {
		return "", ops.WithHint(fmt.Errorf("%s is no longer at revision %s, so nothing was done", note.Name(r.Path), ops.Short(r.Revision)), "read it again")
	}
	if r.Content != nil || r.Choice != sync.MergeBoth && r.Choice != sync.KeepMine {
		return "", ops.WithHint(ops.Invalid("%s has no other version, only dropped lines", note.Name(r.Path)),
			"the choice merge puts them back, and mine accepts the loss")
	}
	rev, err := t.Vault.Resolve(r.edit(), r.Choice)
	if err != nil {
		return "", err
	}
	return t.changed(r, settledDrop(d, r.Choice), rev), nil
}
