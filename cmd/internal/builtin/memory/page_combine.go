package memory

import (
	"context"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// combineAt addresses the editor of a conflict as it stands, for the same reason as editorAt.
func combineAt(c sync.Conflict) plugin.Target {
	params := combineParams(c)
	params["view"] = "combine"
	return plugin.Target{Page: ID, Params: params}
}

func combineParams(c sync.Conflict) plugin.Params {
	params := at(c.Path, c.Mine.Revision.ID)
	if c.Mine.Revision.Deleted {
		params = at(c.Path, "")
	}
	params["seen"] = versions(c)
	return params
}

// combine is the editor that settles a conflict, starting from mine.
func (p page) combine(ctx context.Context, params plugin.Params) (plugin.View, error) {
	c, err := p.conflict(params["path"])
	if err != nil {
		return p.note(ctx, params)
	}
	start := c.Mine
	if start.Revision.Deleted {
		start = c.Theirs[0]
	}
	body, err := p.body(ctx, start)
	if err != nil {
		return plugin.View{}, err
	}
	text := note.Decode(body)
	if uneditable(c.Path, text) != "" {
		return p.note(ctx, params)
	}
	if params["seen"] != "" {
		return p.combining(ctx, c, text.String, params.Without("view"))
	}
	v, err := p.combining(ctx, c, text.String, combineParams(c))
	v.At = new(combineAt(c))
	return v, err
}

func (p page) combining(ctx context.Context, c sync.Conflict, text string, shown plugin.Params) (plugin.View, error) {
	diffs, err := p.diffs(ctx, c)
	return plugin.View{
		Title: c.Path, Subtitle: "Write the version that should replace both.", Menu: p.menu("conflicts"),
		Blocks: append(diffs, editor(text, plugin.Action{Label: "Save and resolve", Name: "combine", Params: shown}, "conflict")),
	}, err
}

func (p page) saveCombined(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := edited(params)
	c, err := p.conflict(e.Path)
	if err != nil || combineParams(c)["revision"] != params["revision"] { // the text that was being edited has itself changed
		return p.overtaken(ctx, unsavedIn(params))
	}
	if versions(c) != params["seen"] {
		again, err := p.combining(ctx, c, params[plugin.TextParam], combineParams(c))
		return plugin.Outcome{Message: errMovedOn.Error() + ". Your text is below.", Tone: plugin.Warning, View: &again}, err
	}
	body, err := p.bodyToSave(ctx, e, params)
	if err == nil {
		_, err = p.ResolveWith(e, body)
	}
	if outdated(err) {
		return p.overtaken(ctx, unsavedIn(params))
	}
	return p.resolved(e.Path), err
}
