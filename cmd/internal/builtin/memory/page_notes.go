package memory

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/search"
	"ohmem/sync"
)

const noNotes = "There are no notes yet. Any Markdown file saved in the memory folder appears here."

func (p page) list(ctx context.Context, params plugin.Params) (v plugin.View, err error) {
	all, query := p.Vault.Notes(), strings.TrimSpace(params["q"])
	found, empty := unranked(all), noNotes
	v = plugin.View{Title: "Notes", Subtitle: views.Count(len(all), "note")}
	if query != "" {
		found, err = p.search(ctx, all, query)
		if err != nil {
			return v, err
		}
		v.Subtitle, empty = humanize.Comma(int64(len(found)))+" of "+v.Subtitle, "No note matches."
	}
	shown, pager := views.Paged(found, plugin.Target{Page: ID, Params: params})
	v.Blocks = append([]plugin.Block{{
		Search: &plugin.Search{Label: "Search names and text", Query: query, To: views.Memory("notes", "")},
		Table:  p.table(p.Status(), shown, empty),
	}}, pager...)
	return v, nil
}

// A match is a row of the list: a note, and the line for which a search found it.
type match struct {
	sync.Revision
	excerpt string
}

func (p page) search(ctx context.Context, all []sync.Revision, query string) (matches []match, err error) {
	hits, err := p.Search(ctx, search.Request{Query: query})
	byPath := map[string]sync.Revision{}
	for _, r := range all {
		byPath[r.Path] = r
	}
	for _, hit := range hits {
		if r, ok := byPath[hit.Path]; ok {
			matches = append(matches, match{r, hit.Text})
		}
	}
	return matches, err
}

func unranked(all []sync.Revision) []match {
	matches := make([]match, len(all))
	for i, r := range all {
		matches[i].Revision = r
	}
	return matches
}

func (p page) table(s ops.Status, matches []match, empty string) *plugin.Table {
	table := &plugin.Table{Columns: []string{"Note", "By", "Changed"}, Empty: empty}
	for _, m := range matches {
		if m.excerpt == "" {
			m.excerpt = p.summary(m.Revision)
		}
		table.Rows = append(table.Rows, []plugin.Cell{
			{Text: m.Path, To: new(views.Memory("note", m.Path)), Tags: troubles(s, m.Path), Detail: m.excerpt},
			{Text: ops.Author(m.Revision)},
			{Time: m.Time},
		})
	}
	return table
}

func (p page) note(ctx context.Context, params plugin.Params) (plugin.View, error) {
	path := params["path"]
	rev, body, err := p.Vault.Read(ctx, path, "")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return plugin.View{Title: path, Blocks: []plugin.Block{
			alert("No such note", "It may have been moved or deleted.", "See deleted notes", views.History("deleted", "")),
		}}, nil
	} else if err != nil {
		return plugin.View{}, err
	}
	text := note.Decode(body)
	front, rest := note.Split(text.String)
	main := plugin.Block{
		Links:    []plugin.Link{{Label: "Edit", To: views.Memory("edit", path)}, {Label: "History", To: views.History("", path)}},
		Actions:  []plugin.Action{{Label: "Delete", Name: "delete", Params: at(path, rev.ID), Confirm: "It goes from every machine. History keeps the text."}},
		Document: &plugin.Document{Markdown: rest, FrontMatter: front, Path: path, Links: new(views.Memory("note", ""))},
	}
	if obstacle := uneditable(path, text); obstacle != "" {
		main.Text, main.Links = obstacle, main.Links[1:]
	}
	blocks := append(p.alerts(path), p.droppedLines(params)...)
	return plugin.View{Title: path, Subtitle: views.Side("", rev, body).Detail, Blocks: append(blocks, main)}, nil
}

func (p page) alerts(path string) (blocks []plugin.Block) {
	s := p.Status()
	if slices.Contains(s.Conflicts, path) {
		blocks = append(blocks, alert("In conflict", "There is another version of this note.", "Compare them", views.Memory("conflict", path)))
	}
	if h, ok := heldNote(s, path); ok {
		blocks = append(blocks, alert("Held back from sync", h.Detail, "See the way out", views.Memory("held", "")))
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
	_, err := p.Vault.Delete(e)
	return views.Done(new(views.Memory("notes", "")), "Deleted %s.", e.Path), err
}
