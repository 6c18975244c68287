package memory

import (
	"context"
	"slices"

	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

type page struct {
	notes
	review review.Views
}

// screens gives each view's maker, and the menu entry under which it lies.
var screens = map[string]struct {
	make  func(page, context.Context, plugin.Params) (plugin.View, error)
	under string
}{
	"":          {page.overview, ""},
	"activity":  {page.activity, "activity"},
	"session":   {page.session, "activity"},
	"deleted":   {page.deleted, "activity"},
	"new":       {page.askName, "notes"},
	"write":     {page.write, "notes"},
	"rename":    {page.askNewName, "notes"},
	"notes":     {page.list, "notes"},
	"note":      {page.follow, "notes"},
	"edit":      {page.edit, "notes"},
	"conflicts": {page.conflicts, "conflicts"},
	"conflict":  {page.compare, "conflicts"},
	"combine":   {page.combine, "conflicts"},
	"dropped":   {page.dropped, "dropped"},
	"held":      {page.held, "held"},
}

func (p page) register() plugin.Page {
	return views.Served(p.Memory, plugin.Page{ID: ID, Title: "Memory", View: p.view, Actions: p.review.Actions(map[string]plugin.Handler{
		"switch":          p.setSwitch,
		"sync":            p.syncNow,
		"save":            p.save,
		"name":            p.name,
		"rename":          p.rename,
		"delete":          p.delete,
		"resolve":         p.resolve,
		"combine":         p.saveCombined,
		"resolve-dropped": p.resolveDropped,
		"allow":           p.allow,
		"confirm-deletes": p.confirmDeletes,
		"restore-deleted": p.restoreDeleted,
	})})
}

func (p page) view(ctx context.Context, params plugin.Params) (plugin.View, error) {
	screen, ok := screens[params["view"]]
	if !ok {
		return plugin.View{}, ops.Invalid("the Memory page has no view %q", params["view"])
	}
	v, err := screen.make(p, ctx, params)
	v.Menu = p.menu(screen.under)
	return v, err
}

func (p page) activity(ctx context.Context, params plugin.Params) (plugin.View, error) {
	return p.review.Activity(ctx, plugin.Target{Page: ID, Params: params})
}

func (p page) session(ctx context.Context, params plugin.Params) (plugin.View, error) {
	return p.review.Session(ctx, plugin.Target{Page: ID, Params: params})
}

func (p page) deleted(_ context.Context, params plugin.Params) (plugin.View, error) {
	return p.review.Deleted(plugin.Target{Page: ID, Params: params}), nil
}

func (p page) menu(current string) []plugin.Link {
	status := p.Vault.Status()
	entry := func(label, view string, waiting int) plugin.Link {
		return plugin.Link{Label: label, To: views.Memory(view, ""), Count: waiting, Current: view == current}
	}
	return []plugin.Link{
		entry("Overview", "", 0),
		entry("Activity", "activity", 0),
		entry("Notes", "notes", 0),
		entry("Conflicts", "conflicts", len(status.Conflicts)),
		entry("Dropped", "dropped", len(status.Dropped)),
		entry("Held", "held", len(status.Held)),
	}
}

// troubles marks a note that is in conflict, has dropped lines or is held.
func troubles(s ops.Status, path string) (tags []plugin.Tag) {
	if slices.Contains(s.Conflicts, path) {
		tags = append(tags, plugin.Tag{Label: "conflict", Tone: plugin.Warning})
	}
	if _, ok := ops.DropOf(s.Status, path); ok {
		tags = append(tags, plugin.Tag{Label: "dropped lines", Tone: plugin.Warning})
	}
	if _, ok := heldNote(s, path); ok {
		tags = append(tags, plugin.Tag{Label: "held", Tone: plugin.Warning})
	}
	return tags
}
