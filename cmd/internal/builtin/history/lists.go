package history

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

var tones = map[string]plugin.Tone{
	"deleted": plugin.Bad, "conflict": plugin.Warning, "dropped another writer's lines": plugin.Warning,
	"restore": plugin.Good, "merge": plugin.Good, "resolution": plugin.Good,
}

func link(path string, rev sync.RevisionID) *plugin.Target {
	return new(views.History("revision", path).With("revision", string(rev)))
}

// tabled fills a table with one screen of items.
func tabled[T any](items []T, here plugin.Target, table plugin.Table, row func(T) []plugin.Cell) []plugin.Block {
	shown, pager := views.Paged(items, here)
	for _, item := range shown {
		table.Rows = append(table.Rows, row(item))
	}
	return append([]plugin.Block{{Table: &table}}, pager...)
}

func (p page) revisions(here plugin.Target) (plugin.View, error) {
	path := here.Params["path"]
	log, err := p.Vault.Log(path, 0)
	v := plugin.View{Title: "Revisions", Subtitle: "Every save, newest first. Restoring one adds a revision, so it can be undone too."}
	table := plugin.Table{Columns: []string{"Note", "By", "When", ""}, Empty: "Nothing has been saved yet."}
	v.Blocks = tabled(log, here, table, func(r sync.Revision) []plugin.Cell {
		name, way := plugin.Cell{Text: r.Path, To: link(r.Path, r.ID)}, plugin.Cell{}
		for _, mark := range ops.Marks(r) {
			name.Tags = append(name.Tags, plugin.Tag{Label: mark, Tone: tones[mark]})
		}
		if restorable(r) {
			way.Actions = []plugin.Action{restoring(r.Path, r.ID)}
		}
		return []plugin.Cell{name, {Text: ops.Author(r)}, {Time: r.Time}, way}
	})
	if path != "" {
		v.Title, v.Subtitle = "History of "+path, views.Count(len(log), "revision")+", newest first"
		v.Blocks[0].Links = []plugin.Link{{Label: "Open the note", To: views.Memory("note", path)}}
	}
	return v, err
}

func restorable(r sync.Revision) bool { return !r.Head && !r.Deleted && !r.Forgotten }

func (p page) revision(ctx context.Context, path string, id sync.RevisionID) (plugin.View, error) {
	d, err := p.Diff(ctx, ops.DiffRequest{Path: path, To: id})
	if err != nil {
		return plugin.View{}, err
	}
	block := plugin.Block{Diff: &plugin.Diff{}, Links: []plugin.Link{{Label: "All revisions of this note", To: views.History("", path)}}}
	block.Diff.Left, err = p.side(ctx, "Before", d.From)
	if err != nil {
		return plugin.View{}, err
	}
	block.Diff.Right, err = p.side(ctx, "After", d.To)
	if err != nil {
		return plugin.View{}, err
	}
	if restorable(d.To) {
		block.Actions = []plugin.Action{restoring(d.To.Path, d.To.ID)}
	}
	return plugin.View{Title: d.To.Path, Subtitle: "What revision " + ops.Short(d.To.ID) + " changed", Blocks: []plugin.Block{block}}, nil
}

func (p page) side(ctx context.Context, label string, r sync.Revision) (plugin.Side, error) {
	if r.ID == "" {
		return views.Side(label, r, nil), nil
	}
	_, body, err := p.Vault.Read(ctx, r.Path, r.ID)
	return views.Side(label, r, body), err
}

func (p page) deleted(here plugin.Target) (plugin.View, error) {
	log, err := p.Vault.Log("", 0)
	listed := map[string]bool{} // two machines can both have deleted a note
	log = slices.DeleteFunc(log, func(r sync.Revision) bool {
		if !r.Head || !r.Deleted || r.Conflict || r.Forgotten || r.MovedTo != "" || listed[r.Path] {
			return true
		}
		listed[r.Path] = true
		return false
	})
	table := plugin.Table{Columns: []string{"Note", "Deleted by", "When", ""}, Empty: "No note has been deleted."}
	return plugin.View{
		Title: "Deleted notes", Subtitle: "A restored note comes back on every machine.",
		Blocks: tabled(log, here, table, func(r sync.Revision) []plugin.Cell {
			return []plugin.Cell{{Text: r.Path, To: link(r.Path, r.ID)}, {Text: ops.Author(r)}, {Time: r.Time}, {Actions: []plugin.Action{restoring(r.Path, "")}}}
		}),
	}, err
}

func (p page) backups(here plugin.Target) (plugin.View, error) {
	all, err := p.Vault.Backups()
	table := plugin.Table{Columns: []string{"Note", "Size", "Kept", ""}, Empty: "There are no backups yet."}
	v := plugin.View{
		Title: "Backups", Subtitle: "Deleted notes and versions that lost a conflict, kept on this machine as plain Markdown.",
		Blocks: tabled(all, here, table, func(b sync.Backup) []plugin.Cell {
			name, way := plugin.Cell{Text: b.Path}, plugin.Cell{}
			if b.Revision != "" {
				name.To, way.Actions = link(b.Path, b.Revision), []plugin.Action{restoring(b.Path, b.Revision)}
			}
			return []plugin.Cell{name, {Text: humanize.Bytes(uint64(b.Size))}, {Time: b.Time}, way}
		}),
	}
	if len(all) > 0 {
		v.Blocks = append(v.Blocks, plugin.Block{Text: "The files are in " + backupFolder(all[0])})
	}
	return v, err
}

// backupFolder is where the backups are. Each lies in a folder that has its note's path.
func backupFolder(b sync.Backup) string {
	return filepath.Join(b.File, strings.Repeat("../", strings.Count(b.Path, "/")+2))
}
