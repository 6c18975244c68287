package review

import (
	"context"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const (
	undoWipeAction   = "undo-wipe"
	acceptWipeAction = "accept-wipe"
	wipeParam        = "wipe"
)

// WipeAlert reports many notes that someone else deleted, with both ways out.
func WipeAlert(w sync.Wipe) plugin.Block {
	block := views.Alert(ops.DescribeWipe(w), "They are gone here too. If that was not meant, they can be brought back for everyone.",
		"Review deleted notes", views.Memory("deleted", ""))
	block.Status.Hint = ops.WipeHint(w)
	params := plugin.Params{wipeParam: string(w.ID)}
	block.Actions = []plugin.Action{
		{Label: "Undo these deletions", Name: undoWipeAction, Params: params},
		{Label: "Accept them", Name: acceptWipeAction, Params: params},
	}
	return block
}

func (v Views) undoWipe(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	back, err := v.Memory.Vault.UndoWipe(ctx, sync.RevisionID(params[wipeParam]), views.Program)
	return views.Done(nil, "Brought back %s.", views.Count(len(back), "note")), ops.Partly(back, err)
}

func (v Views) acceptWipe(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	return views.Done(nil, "The notes stay deleted, and history still has them."), v.Memory.Vault.AcceptWipe(sync.RevisionID(params[wipeParam]))
}
