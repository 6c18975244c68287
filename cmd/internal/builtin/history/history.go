// Package history is the plugin whose page shows revisions and backups, and restores them.
package history

import (
	"context"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const id = "history"

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	p := page{m}
	return plugin.Plugin{ID: id, Pages: []plugin.Page{views.Settled(m.Vault, plugin.Page{
		ID: id, Title: "History", View: p.view, Actions: map[string]plugin.Handler{"restore": p.restore},
	})}}
}

type page struct{ *ops.Memory }

func (p page) view(ctx context.Context, params plugin.Params) (v plugin.View, err error) {
	here, under := plugin.Target{Page: id, Params: params}, params["view"]
	switch under {
	case "":
		v, err = p.revisions(here)
	case "revision":
		v, err = p.revision(ctx, params["path"], sync.RevisionID(params["revision"]))
		under = ""
	case "deleted":
		v, err = p.deleted(here)
	case "backups":
		v, err = p.backups(here)
	default:
		err = ops.Invalid("the History page has no view %q", under)
	}
	entry := func(label, view string) plugin.Link {
		return plugin.Link{Label: label, To: views.History(view, ""), Current: view == under}
	}
	v.Menu = []plugin.Link{entry("Revisions", ""), entry("Deleted notes", "deleted"), entry("Backups", "backups")}
	return v, err
}

// restoring is the button that brings back a revision, or with none a deleted note.
func restoring(path string, rev sync.RevisionID) plugin.Action {
	return plugin.Action{Label: "Restore", Name: "restore", Params: plugin.Params{"path": path, "revision": string(rev)}}
}

func (p page) restore(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := sync.Edit{Path: params["path"], Program: views.Program}
	rev := sync.RevisionID(params["revision"])
	if rev == "" {
		// Without a revision, restoring a note that exists would undo its last change.
		if _, _, err := p.Vault.Read(ctx, e.Path, ""); err == nil {
			return views.Done(nil, "%s is already back.", e.Path), nil
		}
	}
	_, err := p.Vault.Restore(ctx, e, rev)
	return views.Done(new(views.History("", e.Path)), "Restored %s.", e.Path), err
}
