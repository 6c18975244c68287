package memory

import (
	"context"
	"path"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/links"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const nameLabel = "Name, with any folders before it, such as ci/flaky-tests.md"

func withExtension(name string) string {
	if strings.EqualFold(path.Ext(name), ".md") {
		return name
	}
	return name + ".md"
}

// typedName returns the path of a note that does not exist yet, from what a person typed.
func (p page) typedName(params plugin.Params) (string, error) {
	typed := strings.TrimSpace(params[plugin.ValueParam])
	name := withExtension(relative(p.Site.Place().Dir, typed))
	if typed == "" || strings.HasSuffix(typed, "/") || !sync.IsNote(name) {
		return "", ops.WithHint(ops.Invalid("%q cannot be the name of a note", typed),
			"a name must not start with a slash or end in .conflict.md, and no part of it may start with a dot")
	}
	switch exists, obstacle := p.probe(name); {
	case hasLongPart(name):
		return "", ops.Invalid("the name of a note or a folder can have at most %d bytes", longestFileName)
	case exists:
		return "", &ops.Failure{Kind: ops.KindExists, Message: "there is already a note named " + name, Next: "choose another name"}
	default:
		return name, obstacle
	}
}

func (page) askName(_ context.Context, params plugin.Params) (plugin.View, error) {
	return plugin.View{Title: "New note", Blocks: []plugin.Block{{Field: &plugin.Field{
		Label: nameLabel, Value: params["path"], Submit: plugin.Action{Label: "Continue", Name: "name", Primary: true}, Cancel: views.Memory("notes", ""),
	}}}}, nil
}

// name leads to the editor. The note is made when that saves.
func (p page) name(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	name, err := p.typedName(params)
	return plugin.Outcome{Next: new(views.Memory("write", name))}, err
}

func (page) write(_ context.Context, params plugin.Params) (plugin.View, error) {
	block := editor("", plugin.Action{Label: "Save", Name: "save", Params: at(params["path"], "")}, "note")
	block.Editor.Cancel = views.Memory("notes", "")
	return plugin.View{Title: params["path"], Subtitle: "A new note. Begin with a heading: agents see it in their index.", Blocks: []plugin.Block{block}}, nil
}

func (p page) askNewName(ctx context.Context, params plugin.Params) (plugin.View, error) {
	from := params["path"]
	rev, _, err := p.Vault.Read(ctx, from, "")
	if err != nil || sync.IsSibling(from) {
		return p.note(ctx, params)
	}
	v := plugin.View{Title: "Rename " + from, Subtitle: "Its history goes with it."}
	if slices.Contains(p.Vault.Status().Conflicts, from) {
		v.Blocks = []plugin.Block{views.Alert("In conflict", "Resolve the conflict first, or the other version would keep the old name.", "Compare them", views.Memory("conflict", from))}
		return v, nil
	}
	v.Blocks = []plugin.Block{{Field: &plugin.Field{
		Label: nameLabel, Value: from, Cancel: views.Memory("note", from),
		Submit: plugin.Action{Label: "Rename", Name: "rename", Params: at(from, rev.ID), Primary: true},
	}}}
	if linking := p.tree().Backlinks(from); len(linking) > 0 {
		v.Blocks = append(v.Blocks, noteList("Notes that link here (renaming does not update their links)", linking))
	}
	return v, nil
}

func (p page) rename(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := edited(params)
	to, err := p.typedName(params)
	if err != nil {
		return plugin.Outcome{}, err
	}
	broken := p.tree().Broken(links.Move{From: e.Path, To: to})
	_, err = p.Vault.Move(e, to)
	out := views.Done(new(views.Memory("note", to)), "Renamed %s to %s.", e.Path, to)
	if len(broken) > 0 {
		out.Hint = "This broke links in " + views.Count(len(broken), "note") + ": " + someOf(broken) + "."
	}
	return out, err
}
