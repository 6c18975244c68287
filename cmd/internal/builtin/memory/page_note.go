package memory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"ohmem/cmd/internal/builtin/links"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// follow shows the note that an address leads to. A link in a note gives "from", with a path or a name.
func (p page) follow(ctx context.Context, params plugin.Params) (plugin.View, error) {
	link, from := links.Link{Name: params["name"], Path: params["path"]}, params["from"]
	if !sync.IsNote(from) {
		return p.note(ctx, params)
	}
	found := p.tree().Follow(from, link)
	if len(found) > 1 {
		return p.choice(cmp.Or(link.Name, link.Path), found), nil
	}
	to := views.Memory("note", cmp.Or(append(found, link.Path, withExtension(link.Name))...))
	v, err := p.note(ctx, to.Params)
	v.At = &to
	return v, err
}

func (p page) choice(name string, paths []string) plugin.View {
	return plugin.View{Title: name, Subtitle: "That link matches " + views.Count(len(paths), "note") + ".", Blocks: []plugin.Block{noteList("", paths)}}
}

// mostListed bounds a list of notes that has no pager.
const mostListed = 100

func noteList(heading string, paths []string) plugin.Block {
	block := plugin.Block{Heading: heading, Table: &plugin.Table{Columns: []string{"Note"}}}
	if len(paths) > mostListed {
		block.Text, paths = "There are "+views.Count(len(paths), "note")+", and these are the first.", paths[:mostListed]
	}
	for _, path := range paths {
		block.Table.Rows = append(block.Table.Rows, []plugin.Cell{{Text: path, To: new(views.Memory("note", path))}})
	}
	return block
}

func (p page) note(ctx context.Context, params plugin.Params) (plugin.View, error) {
	path := params["path"]
	rev, body, err := p.Vault.Read(ctx, path, "")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return plugin.View{Title: path, Blocks: []plugin.Block{p.absence(path)}}, nil
	} else if err != nil {
		return plugin.View{}, err
	}
	s := p.Status()
	dropped := p.droppedLines(params)
	blocks := slices.Concat(p.alerts(s, path, rev), dropped, []plugin.Block{document(s, path, rev, note.Decode(body))})
	if from := p.tree().Backlinks(path); len(from) > 0 {
		blocks = append(blocks, noteList("Notes that link here", from))
	}
	writers, err := p.writers(ctx, path)
	return plugin.View{Title: path, Subtitle: views.Side("", rev, body).Detail, Blocks: append(blocks, writers...), Still: dropped != nil}, err
}

func document(s ops.Status, path string, rev sync.Revision, text note.Text) plugin.Block {
	front, rest := note.Split(text.String)
	block := plugin.Block{
		Text:     uneditable(path, text),
		Document: &plugin.Document{Markdown: rest, FrontMatter: front, Path: path, Links: new(views.Memory("note", ""))},
	}
	if block.Text == "" {
		block.Links = []plugin.Link{{Label: "Edit", To: editorAt(path, rev.ID)}}
	}
	if sync.IsSibling(path) {
		return block
	}
	warning := "History keeps its text."
	if slices.Contains(s.Conflicts, path) {
		warning = "Only this version is deleted. The other one stays, and the note is still in conflict."
	} else if s.Remote != "" && !s.ReadOnly {
		warning += " Your other machines lose the note when they sync."
	}
	block.Links = append(block.Links, plugin.Link{Label: "Rename", To: views.Memory("rename", path)}, plugin.Link{Label: "History", To: views.History("", path)})
	block.Actions = []plugin.Action{{Label: "Delete", Name: "delete", Params: at(path, rev.ID), Confirm: warning}}
	return block
}

// absence says what became of a note that is not there, and offers the next step.
func (p page) absence(path string) plugin.Block {
	if c, err := p.conflict(path); err == nil {
		return views.Alert("Deleted here, and changed elsewhere", "The other version is kept until you choose.", "Compare them", views.Memory("conflict", c.Path))
	}
	deletions := p.Vault.Deletions()
	if i := slices.IndexFunc(deletions, func(d sync.Deletion) bool { return d.Revision.Path == path }); i >= 0 {
		block := views.Alert("This note was deleted", views.Byline(deletions[i].Revision)+".", "History", views.History("", path))
		block.Actions = []plugin.Action{review.BringBack(deletions[i])}
		return block
	}
	if log, _ := p.Vault.Log(path, 1); len(log) > 0 && log[0].MovedTo != "" { // without a log there never was such a note
		return views.Alert("This note was renamed", views.Byline(log[0])+".", "Open "+log[0].MovedTo, views.Memory("note", log[0].MovedTo))
	}
	if !sync.IsNote(path) {
		return views.Alert("No such note", "Only Markdown notes are shown here.", "See all notes", views.Memory("notes", ""))
	}
	return views.Alert("No such note", "No note has this name.", "Create it", views.Memory("new", path))
}

func (p page) alerts(s ops.Status, path string, rev sync.Revision) (blocks []plugin.Block) {
	if slices.Contains(s.Conflicts, path) {
		blocks = append(blocks, views.Alert("In conflict", "There is another version of this note.", "Compare them", views.Memory("conflict", path)))
	}
	if h, ok := heldNote(s, path); ok {
		return append(blocks, views.Alert("Held back from sync", h.Detail, "See what to do", views.Memory("held", "")))
	}
	// Signed out, no note has been sent, and the Overview says so.
	if why := views.WhyUnsent(p.Memory, s); rev.Draft && why != "" && s.Remote != "" {
		blocks = append(blocks, plugin.Block{Status: &plugin.Status{Label: "The last save has not been sent", Detail: why}, Actions: syncActions(s)[:1]})
	}
	return blocks
}

// at names a note as it was shown, for an action that must not touch a newer one.
func at(path string, id sync.RevisionID) plugin.Params {
	return plugin.Params{"path": path, "revision": string(id)}
}

// edited is the condition that at described.
func edited(params plugin.Params) sync.Edit {
	base := sync.RevisionID(params["revision"])
	return sync.Edit{Path: params["path"], Program: views.Program, Base: base, Create: base == ""}
}

func (p page) delete(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	e := edited(params)
	e.Create = false
	if rev, err := p.Vault.Delete(e); err != nil || !rev.Conflict {
		return views.Done(new(views.Memory("notes", "")), "Deleted %s.", e.Path), err
	}
	return views.Done(new(views.Memory("conflict", e.Path)), "Deleted your version of %s. The other one is still here: Keep mine deletes that too.", e.Path), nil
}
