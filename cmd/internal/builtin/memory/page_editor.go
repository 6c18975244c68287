package memory

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// uneditable says why a browser's text box would not give this note back as it is, or nothing.
func uneditable(path string, text note.Text) string {
	const elsewhere = ", which editing here would alter. Use a text editor."
	switch {
	case sync.IsSibling(path):
		return "This is the other version of a note in conflict. Edit the note itself."
	case !text.Exact() || strings.Contains(text.String, "\x00"):
		return "This note has bytes that are not text" + elsewhere
	case strings.Contains(text.String, "\r"):
		return "This note mixes line endings" + elsewhere
	}
	return ""
}

func (p page) edit(ctx context.Context, params plugin.Params) (plugin.View, error) {
	path := params["path"]
	rev, body, err := p.Vault.Read(ctx, path, "")
	if err != nil {
		return plugin.View{}, err
	}
	text := note.Decode(body)
	if uneditable(path, text) != "" {
		return p.note(ctx, params)
	}
	return plugin.View{Title: path, Subtitle: views.Side("", rev, body).Detail, Blocks: []plugin.Block{
		editor(text.String, plugin.Action{Label: "Save", Name: "save", Params: at(path, rev.ID)}, "note"),
	}}, nil
}

func editor(text string, save plugin.Action, cancel string) plugin.Block {
	path := save.Params["path"]
	return plugin.Block{Editor: &plugin.Editor{Label: "Text of " + path, Text: text, Save: save, Cancel: views.Memory(cancel, path)}}
}

func (p page) save(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := edited(params)
	body, err := p.encode(ctx, e, params)
	if err == nil {
		_, err = p.Vault.Write(e, body)
	}
	if outdated(err) {
		return p.overtaken(ctx, e.Path, params["text"])
	}
	return views.Done(new(views.Memory("note", e.Path)), "Saved."), err
}

func outdated(err error) bool { return errors.Is(err, sync.ErrOutdated) || errors.Is(err, fs.ErrExist) }

// encode gives typed text the form of the revision that was edited.
func (p page) encode(ctx context.Context, e sync.Edit, params plugin.Params) ([]byte, error) {
	typed, ok := params["text"]
	if !ok {
		return nil, ops.Invalid("there is no text to save")
	}
	if e.Create {
		return []byte(typed), nil
	}
	_, body, err := p.Vault.Read(ctx, e.Path, e.Base)
	if err != nil {
		return nil, err
	}
	old := note.Decode(body)
	if obstacle := uneditable(e.Path, old); obstacle != "" {
		return nil, errors.New(obstacle)
	}
	return old.Encode(typed)
}

// overtaken hands typed text back beside the revision that stopped its save.
// Saving from there is a decision to replace that revision.
func (p page) overtaken(ctx context.Context, path, typed string) (plugin.Outcome, error) {
	now, body, err := p.Vault.Read(ctx, path, "")
	message, label := "Not saved: the note changed while you were editing. Your text is below; add what you want to keep of the newer version.", "Replace the newer version"
	if errors.Is(err, fs.ErrNotExist) {
		message, label = "Not saved: the note was deleted or moved while you were editing. Your text is below.", "Create it again"
	} else if err != nil {
		return plugin.Outcome{}, err
	}
	return plugin.Outcome{Message: message, Tone: plugin.Warning, View: &plugin.View{Title: path, Menu: p.menu("notes"), Blocks: []plugin.Block{
		{Diff: &plugin.Diff{Left: views.Side("The note now", now, body), Right: plugin.Side{Label: "Your text", Detail: "Not saved", Text: typed}, Peers: true}},
		editor(typed, plugin.Action{Label: label, Name: "save", Params: at(path, now.ID)}, "note"),
	}}}, nil
}
