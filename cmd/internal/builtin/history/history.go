// Package history is the plugin whose page shows revisions and backups, and restores them.
package history

import (
	"context"
	"slices"

	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const id = "history"

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	p := page{m, review.Views{Memory: m}}
	return plugin.Plugin{ID: id, Pages: []plugin.Page{views.Served(m, plugin.Page{
		ID: id, Title: "History", View: p.view, Actions: p.review.Actions(map[string]plugin.Handler{"restore": p.restore}),
	})}}
}

type page struct {
	*ops.Memory
	review review.Views
}

func (p page) view(ctx context.Context, params plugin.Params) (v plugin.View, err error) {
	here, under := plugin.Target{Page: id, Params: params}, params["view"]
	switch under {
	case "":
		v, err = p.revisions(here)
	case "revision":
		v, err = p.revision(ctx, params["path"], sync.RevisionID(params["revision"]))
		under = ""
	case "deleted":
		v = p.review.Deleted(here)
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

func (p page) revision(ctx context.Context, path string, id sync.RevisionID) (plugin.View, error) {
	v, err := p.review.Change(ctx, path, id)
	if err != nil {
		return v, err
	}
	log, err := p.Vault.Log(path, 0)
	if slices.ContainsFunc(log, func(r sync.Revision) bool { return r.ID == id && restorable(r) }) {
		v.Blocks[0].Actions = append(v.Blocks[0].Actions, p.restoring("Go back to this text", path, id)...)
	}
	return v, err
}

func restorable(r sync.Revision) bool {
	return !r.Head && !r.Deleted && !r.Forgotten && r.Kind != sync.KindPurge
}

// restoring returns the button that gives a revision's text to the note that had it, whatever that is called
// now. There is none if history has lost the revision.
func (p page) restoring(label, path string, id sync.RevisionID) []plugin.Action {
	now, err := p.Vault.Present(sync.Revision{Path: path, ID: id})
	if err != nil || now.ID == id {
		return nil
	}
	return []plugin.Action{{Label: label, Name: "restore", Params: plugin.Params{"path": now.Path, "revision": string(id), "base": string(now.ID)}}}
}

func (p page) restore(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := sync.Edit{Path: params["path"], Program: views.Program, Base: sync.RevisionID(params["base"])}
	rev := sync.RevisionID(params["revision"])
	if rev == "" {
		// Without a revision, restoring a note that exists would undo its last change.
		if _, _, err := p.Vault.Read(ctx, e.Path, ""); err == nil {
			return views.Done(nil, "%s is already back.", e.Path), nil
		}
	}
	made, err := p.Vault.Restore(ctx, e, rev)
	if len(made) == 0 {
		return views.Done(nil, "%s has that text already.", e.Path), err
	}
	return views.Done(new(views.History("", e.Path)), "Restored %s.", e.Path), err
}
