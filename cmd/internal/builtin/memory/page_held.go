package memory

import (
	"context"
	"slices"
	"strings"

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

func (p page) held(_ context.Context, params plugin.Params) (plugin.View, error) {
	all := p.Vault.Status().Held
	v := plugin.View{Title: "Held notes", Subtitle: "These changes look like accidents, or cannot sync as things stand. The rest keep syncing."}
	if n := len(all) - len(slices.DeleteFunc(slices.Clone(all), wiped)); n > 0 {
		v.Blocks = append(v.Blocks, plugin.Block{
			Status: &plugin.Status{Label: views.Count(n, "note") + " deleted or emptied at once", Tone: plugin.Warning, Detail: "Other machines still have them."},
			Actions: []plugin.Action{
				{Label: "Bring them back", Name: "restore-deleted", Primary: true},
				{Label: "Confirm deletions", Name: "confirm-deletes", Confirm: "The next sync removes them from every machine."},
			},
		})
	}
	shown, pager := views.Paged(all, plugin.Target{Page: ID, Params: params})
	_ = p.Vault.MarkShown(shown) // for `ohmem sync --allow`; the buttons here do not depend on it
	table := &plugin.Table{Columns: []string{"Note", "Why, and the way out", ""}, Empty: "Nothing is held."}
	for _, h := range shown {
		table.Rows = append(table.Rows, heldRow(h))
	}
	v.Blocks = append(append(v.Blocks, plugin.Block{Table: table}), pager...)
	return v, nil
}

func heldRow(h sync.Held) []plugin.Cell {
	name := plugin.Cell{Text: h.Path, Tags: []plugin.Tag{{Label: strings.ReplaceAll(string(h.Reason), "_", " "), Tone: plugin.Warning}}}
	why, way := plugin.Cell{Text: h.Detail, Detail: h.Hint}, plugin.Cell{}
	switch h.Reason {
	case sync.HoldWipe:
		why.Detail = "" // the buttons above are its way out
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

func (p page) confirmDeletes(context.Context, plugin.Params) (plugin.Outcome, error) {
	released, err := p.Vault.ConfirmDeletes()
	return views.Done(nil, "Released %s for the next sync.", views.Count(len(released), "deletion")), err
}

func (p page) restoreDeleted(ctx context.Context, _ plugin.Params) (plugin.Outcome, error) {
	restored, err := p.Vault.RestoreDeleted(ctx, views.Program)
	return views.Done(nil, "Brought back %s.", views.Count(len(restored), "note")), err
}
