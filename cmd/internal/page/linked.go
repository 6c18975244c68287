package page

import (
	"context"
	"slices"

	"ohmem/cmd/internal/plugin"
)

// rowsPerLink keeps a large linked vault from burying the next.
const rowsPerLink = 10

func searches(b plugin.Block) bool { return b.Search != nil && b.Table != nil }

// linkedBlocks follows a list that can be searched with the same list of each linked vault.
func (s *site) linkedBlocks(ctx context.Context, own plugin.View) (blocks []plugin.Block) {
	i := slices.IndexFunc(own.Blocks, searches)
	if i < 0 || s.all.machine == nil {
		return nil
	}
	list := own.Blocks[i].Search.To
	if query := own.Blocks[i].Search.Query; query != "" {
		list = list.With("q", query)
	}
	for _, l := range s.all.machine.Linked(ctx, s.vault, list) {
		blocks = append(blocks, l.block(list))
	}
	return blocks
}

func (l LinkedView) block(list plugin.Target) plugin.Block {
	i := slices.IndexFunc(l.View.Blocks, searches)
	if i < 0 {
		return plugin.Block{Status: &plugin.Status{Label: "A linked vault is missing here", Tone: plugin.Warning, Detail: l.Warning}}
	}
	table := l.View.Blocks[i].Table
	table.Rows = table.Rows[:min(len(table.Rows), rowsPerLink)]
	for _, row := range table.Rows {
		for n, cell := range row {
			row[n].Actions = nil // they would be sent to this site's vault
			if cell.To != nil {
				row[n].To = new(cell.To.With(vaultParam, l.ID))
			}
		}
	}
	return plugin.Block{
		Heading: "Linked vault: " + l.Name, Text: l.View.Subtitle, Table: table,
		Links: []plugin.Link{{Label: "Open " + l.Name, To: list.With(vaultParam, l.ID)}},
	}
}
