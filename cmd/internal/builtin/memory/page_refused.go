package memory

import (
	"context"
	"errors"
	"io/fs"
	"maps"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// An unsavedText is what was typed in an editor whose note has changed since it was opened.
type unsavedText struct {
	path string
	base sync.RevisionID // that the typing began from; none for a new note
	text string
}

// unsavedIn reads the parameters of a save. One that merges has "base" beside the revision that it replaces.
func unsavedIn(params plugin.Params) unsavedText {
	base, merges := params["base"]
	if !merges {
		base = params["revision"]
	}
	return unsavedText{params["path"], sync.RevisionID(base), params[plugin.TextParam]}
}

// present returns the note that was being edited, under whatever name it has now. The revision has no id if it has gone.
func (p page) present(ctx context.Context, u unsavedText) (sync.Revision, []byte, error) {
	path := u.path
	if now, err := p.Vault.Present(sync.Revision{Path: u.path, ID: u.base}); err == nil {
		path = now.Path
	}
	now, body, err := p.Vault.Read(ctx, path, "")
	if now.Path = path; errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return now, body, err
}

// merged returns the typed text with the changes that turned its base into another body.
func (p page) merged(ctx context.Context, u unsavedText, newer []byte) (string, error) {
	var base []byte
	if u.base != "" {
		var err error
		if _, base, err = p.Vault.Read(ctx, u.path, u.base); err != nil {
			return "", err
		}
	}
	merged, err := sync.Merge([]byte(note.Decode(base).String), []byte(note.Decode(newer).String), []byte(u.text))
	return string(merged), err
}

// overtaken hands typed text back beside the revision that stopped its save, with the ways to go on.
func (p page) overtaken(ctx context.Context, u unsavedText) (plugin.Outcome, error) {
	now, body, err := p.present(ctx, u)
	if err != nil {
		return plugin.Outcome{}, err
	}
	block := editor(u.text, plugin.Action{Label: "Create it again", Name: "save", Params: at(now.Path, now.ID)}, "note")
	block.Editor.Subject = u.path
	what, blocks := "was deleted", []plugin.Block{block}
	if now.ID != "" {
		newer := views.Side("The note now", now, body)
		merged, obstacle := p.merged(ctx, unsavedText{now.Path, u.base, u.text}, body)
		if u.text == newer.Text || obstacle == nil && merged == newer.Text {
			return views.Done(new(views.Memory("note", now.Path)), "The note has your changes already."), nil
		}
		what, blocks = "changed", append(offerMerge(block.Editor, u.base, newer, merged, obstacle), block)
		if now.Path != u.path {
			what = "was renamed to " + now.Path
		}
	}
	return plugin.Outcome{
		Message: "Not saved: the note " + what + " while you were editing. Your text is below.", Tone: plugin.Warning,
		View: &plugin.View{Title: now.Path, Menu: p.menu("notes"), Blocks: blocks},
	}, nil
}

// offerMerge sets the buttons of an editor whose Save replaces the newer text, and returns the comparisons that explain them.
func offerMerge(e *plugin.Editor, base sync.RevisionID, newer plugin.Side, merged string, obstacle error) []plugin.Block {
	both := plugin.Block{Diff: &plugin.Diff{Left: newer, Right: plugin.Side{Label: "Your text", Detail: "Not saved", Text: e.Text}, Peers: true}}
	replace := e.Save
	replace.Label = "Replace the newer version"
	switch {
	case obstacle != nil:
		both.Text, e.Save = "The two cannot be merged: "+obstacle.Error()+". Add what you want to keep of the newer version to your text.", replace
		return []plugin.Block{both}
	case merged == e.Text: // as when the note was only renamed
		e.Save.Label = "Save as " + e.Save.Params["path"]
		return []plugin.Block{both}
	}
	e.Save.Label, e.Save.Params, e.Others = "Save the merge", maps.Clone(replace.Params), []plugin.Action{replace}
	e.Save.Params["base"] = string(base)
	return []plugin.Block{both, {
		Heading: "The merge", Text: "It keeps both your changes and the newer ones.",
		Diff: &plugin.Diff{Left: newer, Right: plugin.Side{Label: "After the merge", Text: merged}},
	}}
}
