package memory

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"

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
		Links:  []plugin.Link{{Label: "New note", To: views.Memory("new", "")}},
		Search: &plugin.Search{Label: "Search names and text", Query: query, To: views.Memory("notes", "")},
		Table:  p.table(p.Status(), shown, query, empty),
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

func (p page) table(s ops.Status, matches []match, query, empty string) *plugin.Table {
	table := &plugin.Table{Columns: []string{"Note", "By", "Changed"}, Empty: empty}
	for _, m := range matches {
		if m.excerpt == "" {
			m.excerpt = p.summary(m.Revision)
		}
		table.Rows = append(table.Rows, []plugin.Cell{
			{
				Text: m.Path, TextParts: marked(query, m.Path), To: new(views.Memory("note", m.Path)), Tags: troubles(s, m.Path),
				Detail: m.excerpt, DetailParts: marked(query, m.excerpt),
			},
			{Text: ops.Writer(m.Revision)},
			{Time: m.Time},
		})
	}
	return table
}

// marked cuts a text around the words for which a query finds it. It is nil if there are none.
func marked(query, text string) (parts []plugin.Part) {
	end := 0
	for _, span := range search.Marks(query, text) {
		parts, end = append(parts, plugin.Part{Text: text[end:span.Start]}, plugin.Part{Text: text[span.Start:span.End], Found: true}), span.End
	}
	if parts == nil {
		return nil
	}
	return append(parts, plugin.Part{Text: text[end:]})
}
