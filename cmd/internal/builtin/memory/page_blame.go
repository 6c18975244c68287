package memory

import (
	"context"
	"fmt"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const mostBlamedLines = 2000

// writers shows who wrote each line of a note.
func (p page) writers(ctx context.Context, path string) ([]plugin.Block, error) {
	ctx, cancel := views.Briefly(ctx, p.Memory)
	defer cancel()
	lines, err := p.Vault.Blame(ctx, path)
	if len(lines) == 0 {
		return nil, err
	}
	block := plugin.Block{Heading: "Who wrote each line", Listing: &plugin.Listing{}}
	if len(lines) > mostBlamedLines {
		block.Text = fmt.Sprintf("These are the first %d lines. `ohmem blame` shows them all. ", mostBlamedLines)
	}
	var gap string
	for i, line := range lines[:min(len(lines), mostBlamedLines)] {
		runs := &block.Listing.Runs
		if i == 0 || line.Revision.ID != lines[i-1].Revision.ID {
			*runs = append(*runs, plugin.Run{Label: writerOf(line), First: i + 1})
		}
		last := &(*runs)[len(*runs)-1]
		if last.Lines = append(last.Lines, line.Text); line.Gap != "" {
			gap = "The writer of some lines is not known, because " + line.Gap + "."
		}
	}
	block.Text += gap
	return []plugin.Block{block}, nil
}

func writerOf(line sync.Line) plugin.Cell {
	r := line.Revision
	if line.Gap != "" {
		return plugin.Cell{Text: "Not known", Detail: "No later than " + r.Time.Local().Format("2 Jan 2006 15:04")}
	}
	cell := plugin.Cell{Text: ops.Writer(r), To: views.Revision(r.Path, r.ID), Time: r.Time, Detail: views.Circumstances(r.Byline)}
	if r.Shared {
		cell.Tags = []plugin.Tag{{Label: "or another writer"}}
	}
	return cell
}
