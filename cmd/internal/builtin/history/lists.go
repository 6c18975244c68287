package history

import (
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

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
		var way plugin.Cell
		if restorable(r) {
			way.Actions = p.restoring("Restore", r.Path, r.ID)
		}
		return []plugin.Cell{views.Named(r), views.By(r), {Time: r.Time}, way}
	})
	if path != "" {
		v.Title, v.Subtitle = "History of "+path, views.Count(len(log), "revision")+", newest first"
		v.Blocks[0].Links = []plugin.Link{{Label: "Open the note", To: views.Memory("note", path)}}
	}
	return v, err
}

func (p page) backups(here plugin.Target) (plugin.View, error) {
	all, err := p.Vault.Backups()
	table := plugin.Table{Columns: []string{"Note", "Size", "Kept", ""}, Empty: "There are no backups yet."}
	v := plugin.View{
		Title: "Backups", Subtitle: "Deleted notes and versions that lost a conflict, kept on this machine as plain Markdown.",
		Blocks: tabled(all, here, table, func(b sync.Backup) []plugin.Cell {
			name, way := plugin.Cell{Text: b.Path}, plugin.Cell{}
			if b.Revision != "" {
				name.To, way.Actions = views.Revision(b.Path, b.Revision), p.restoring("Restore", b.Path, b.Revision)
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
