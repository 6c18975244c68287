package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

func heldNote(s ops.Status, path string) (sync.Held, bool) {
	if i := slices.IndexFunc(s.Held, func(h sync.Held) bool { return h.Path == path }); i >= 0 {
		return s.Held[i], true
	}
	return sync.Held{}, false
}

func wiped(h sync.Held) bool { return h.Reason == sync.HoldWipe }

func (p page) held(ctx context.Context, params plugin.Params) (plugin.View, error) {
	all := p.Vault.Status().Held
	v := plugin.View{Title: "Held notes", Subtitle: "These changes look like accidents, or cannot be synced yet.", Still: len(all) > 0}
	if slices.ContainsFunc(all, wiped) {
		v.Blocks = append(v.Blocks, p.wipe(all))
	}
	shown, pager := views.Paged(slices.DeleteFunc(all, wiped), plugin.Target{Page: ID, Params: params})
	if len(shown) == 0 && len(v.Blocks) > 0 {
		return v, nil
	}
	if !plugin.Unseen(ctx) {
		_ = p.Vault.MarkShown(shown) // for `ohmem sync --allow`; the buttons here do not depend on it
	}
	table := &plugin.Table{Columns: []string{"Note", "Reason and next step", ""}, Empty: "Nothing is held."}
	for _, h := range shown {
		table.Rows = append(table.Rows, heldRow(h))
	}
	v.Blocks = append(append(v.Blocks, plugin.Block{Table: table}), pager...)
	return v, nil
}

// wipe lists the held deletions, with those of the same run that were sent before it was seen to be a wipe.
func (p page) wipe(held []sync.Held) plugin.Block {
	inWipe := map[string]bool{}
	for _, h := range held {
		inWipe[h.Path] = wiped(h)
	}
	listed := slices.DeleteFunc(p.Vault.Deletions(), func(d sync.Deletion) bool { return !inWipe[d.Revision.Path] && (d.Held || !d.Latest) })
	block := review.Checklist(listed)
	block.Status = &plugin.Status{Label: views.Count(len(listed), "note") + " deleted or emptied together", Tone: plugin.Warning, Detail: whoHas(listed)}
	if len(listed) > 1 {
		block.Status.Hint = "Each button applies to the notes that are ticked."
	}
	block.Actions = append(block.Actions, plugin.Action{
		Label: "Confirm deletions", Name: "confirm-deletes", Params: block.Actions[0].Params,
		Confirm: "The next sync removes the ticked notes from your other machines. History keeps their text.",
	})
	return block
}

func whoHas(deletions []sync.Deletion) string {
	switch n := len(slices.DeleteFunc(slices.Clone(deletions), func(d sync.Deletion) bool { return !d.Elsewhere })); n {
	case 0:
		return "No other machine has them, but History keeps their text."
	case len(deletions):
		return "The deletions have not been sent, so the store and your other machines still have them."
	default:
		return fmt.Sprintf("The store and your other machines still have %d of them, and History keeps the text of all.", n)
	}
}

func heldRow(h sync.Held) []plugin.Cell {
	name := plugin.Cell{Text: h.Path, Tags: []plugin.Tag{{Label: strings.ReplaceAll(string(h.Reason), "_", " "), Tone: plugin.Warning}}}
	why, way := plugin.Cell{Text: h.Detail, Detail: views.Hint(h.Hint, h.Path)}, plugin.Cell{}
	switch h.Reason {
	case sync.HoldMarkers, sync.HoldNULBytes, sync.HoldCredential, sync.HoldCutShort:
		name.To, why.Detail = new(views.Memory("note", h.Path)), "Fix the note, or allow it as it is."
		fallthrough
	case sync.HoldGit:
		way.Actions = []plugin.Action{{
			Label: "Allow", Name: "allow", Params: plugin.Params{"path": h.Path, "revisions": h.Revisions},
			Confirm: "The next sync sends it, as it is, to the store and every machine.",
		}}
	}
	return []plugin.Cell{name, why, way}
}

func (p page) allow(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	allowed, err := p.Vault.AllowShown(sync.Held{Path: params["path"], Revisions: params["revisions"]})
	return views.Done(nil, "Released %s for the next sync: %s.", allowed.Path, allowed.Detail), err
}

// confirmDeletes confirms all that are held if it is called with no list, as programs always could.
func (p page) confirmDeletes(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	confirm := p.Vault.ConfirmDeletes
	if _, listed := params[plugin.ItemsParam]; listed {
		confirm = func() ([]string, error) { return p.Vault.ConfirmDeletesOf(p.review.Ticked(params)) }
	}
	released, err := confirm()
	return views.Done(nil, "Released %s for the next sync.", views.Count(len(released), "deletion")), err
}

// restoreDeleted is offered by no view, and is kept for the programs that call it.
func (p page) restoreDeleted(ctx context.Context, _ plugin.Params) (plugin.Outcome, error) {
	restored, err := p.Vault.RestoreDeleted(ctx, views.Program)
	return views.Done(nil, "Brought back %s.", views.Count(len(restored), "note")), err
}
