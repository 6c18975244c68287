package memory

import (
	"bytes"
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

// editorAt addresses the editor of a revision. A browser that goes back to it restores what was typed, and that
// must not then pass for an edit of a newer revision.
func editorAt(path string, id sync.RevisionID) plugin.Target {
	return views.Memory("edit", path).With("revision", string(id))
}

func (p page) edit(ctx context.Context, params plugin.Params) (plugin.View, error) {
	path, id := params["path"], sync.RevisionID(params["revision"])
	rev, body, err := p.Vault.Read(ctx, path, id)
	if id != "" && (err != nil || rev.Deleted) {
		return p.edit(ctx, params.Without("revision"))
	}
	text := note.Decode(body)
	if err != nil || uneditable(path, text) != "" {
		return p.note(ctx, params)
	}
	v := plugin.View{Title: path, Subtitle: views.Side("", rev, body).Detail, At: new(editorAt(path, rev.ID))}
	if now, newer, _ := p.present(ctx, unsavedText{path: path, base: rev.ID}); now.Path != path || !bytes.Equal(newer, body) {
		v.Blocks = []plugin.Block{views.Alert("The note has changed since this version",
			"Nothing newer is overwritten: if you save, you are shown both first.", "See the note as it is now", views.Memory("note", now.Path))}
	}
	v.Blocks = append(v.Blocks, editor(text.String, plugin.Action{Label: "Save", Name: "save", Params: at(path, rev.ID)}, "note"))
	return v, nil
}

func editor(text string, save plugin.Action, cancel string) plugin.Block {
	path := save.Params["path"]
	return plugin.Block{Editor: &plugin.Editor{Label: "Text of " + path, Subject: path, Text: text, Save: save, Cancel: views.Memory(cancel, path)}}
}

func (p page) save(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := edited(params)
	body, err := p.bodyToSave(ctx, e, params)
	if err == nil {
		_, err = p.Vault.Write(e, body)
	}
	if outdated(err) || errors.Is(err, sync.ErrConflict) {
		return p.overtaken(ctx, unsavedIn(params))
	}
	return views.Done(new(views.Memory("note", e.Path)), "Saved."), err
}

// outdated includes a revision whose text has been erased since, or that the note has lost in a move.
func outdated(err error) bool {
	return errors.Is(err, sync.ErrOutdated) || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist)
}

// bodyToSave gives typed text the form of the revision that it replaces, and merges the two if it is asked to.
func (p page) bodyToSave(ctx context.Context, e sync.Edit, params plugin.Params) ([]byte, error) {
	typed, ok := params[plugin.TextParam]
	if !ok {
		return nil, ops.Invalid("there is no text to save")
	}
	if e.Create {
		return []byte(typed), nil
	}
	_, body, err := p.Vault.Read(ctx, e.Path, e.Base)
	if _, merges := params["base"]; merges && err == nil {
		typed, err = p.merged(ctx, unsavedIn(params), body)
	}
	if err != nil {
		return nil, err
	}
	old := note.Decode(body)
	if obstacle := uneditable(e.Path, old); obstacle != "" {
		return nil, errors.New(obstacle)
	}
	return old.Encode(typed)
}
