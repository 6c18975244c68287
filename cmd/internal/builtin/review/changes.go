package review

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const (
	linesPerSide = 4
	longestLine  = 240
)

// changeTable shows each revision with the lines that it changed, and a button that undoes it if that can be done.
func (v Views) changeTable(ctx context.Context, revisions []sync.Revision) (*plugin.Table, error) {
	patches, err := v.Memory.Vault.Patches(ctx, revisions)
	if err != nil {
		return nil, err
	}
	table := &plugin.Table{Columns: []string{"Change", "When", ""}}
	for _, patch := range patches {
		plan, err := v.plan(ctx, paramsOf(patch.To))
		if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, []plugin.Cell{changeCell(patch), {Time: patch.To.Time}, undoCell(patch.To, plan)})
	}
	return table, nil
}

func changeCell(patch sync.Patch) plugin.Cell {
	cell := withLines(views.Named(patch.To), patch.Old, patch.New)
	if isNew := patch.From.ID == "" || patch.From.Deleted; isNew && !patch.To.Deleted && patch.To.Kind != sync.KindRestore {
		cell.Tags = slices.Insert(cell.Tags, 0, plugin.Tag{Label: "new"})
	}
	if patch.Gap != "" {
		cell.Detail = "The change cannot be shown: " + patch.Gap
	}
	return cell
}

// withLines adds the first few of the lines that one text has and the other lacks.
func withLines(cell plugin.Cell, old, text []byte) plugin.Cell {
	before, after := note.Decode(old).String, note.Decode(text).String
	removed, added := note.LinesNotIn(before, after), note.LinesNotIn(after, before)
	cell.Removed, cell.Added = firstLines(removed), firstLines(added)
	if more := len(removed) + len(added) - len(cell.Removed) - len(cell.Added); more > 0 {
		cell.Detail = fmt.Sprintf("The first %d of %s that changed:", len(removed)+len(added)-more, views.Count(len(removed)+len(added), "line"))
	} else if len(removed)+len(added) == 0 && !bytes.Equal(old, text) {
		cell.Detail = "Only the order of lines, the spacing or the encoding differs."
	}
	return cell
}

func firstLines(lines []string) (first []string) {
	for _, line := range lines[:min(len(lines), linesPerSide)] {
		if runes := []rune(line); len(runes) > longestLine {
			line = string(runes[:longestLine]) + "…"
		}
		first = append(first, line)
	}
	return first
}

func undoCell(r sync.Revision, plan []sync.Reversal) plugin.Cell {
	switch {
	case len(plan) == 0:
		return plugin.Cell{Tags: []plugin.Tag{{Label: "nothing left to undo"}}}
	case len(possible(plan)) < len(plan):
		return plugin.Cell{Text: "Why it cannot be undone", To: views.Revision(r.Path, r.ID)}
	}
	return plugin.Cell{Actions: []plugin.Action{undoing("Undo", paramsOf(r), plan)}}
}

// Change shows what one revision did, and what undoing it would.
func (v Views) Change(ctx context.Context, path string, id sync.RevisionID) (plugin.View, error) {
	ctx, cancel := views.Briefly(ctx, v.Memory)
	defer cancel()
	patches, err := v.Memory.Vault.Patches(ctx, []sync.Revision{{Path: path, ID: id}})
	if err != nil {
		return plugin.View{}, err
	}
	patch, r := patches[0], patches[0].To
	top := plugin.Block{Links: []plugin.Link{{Label: "All revisions of this note", To: views.History("", r.Path)}}}
	if r.Session != "" {
		top.Links = append(top.Links, plugin.Link{Label: "All that this session changed", To: *views.Session(r.Session)})
	}
	view := plugin.View{Title: r.Path, Subtitle: "What revision " + ops.Short(r.ID) + " changed", Still: true}
	if r.Kind == sync.KindPurge {
		top.Text = "Its earlier text was erased with `ohmem forget`."
		view.Blocks = []plugin.Block{top}
		return view, nil
	}
	plan, err := v.plan(ctx, paramsOf(r))
	if len(plan) > 0 && len(possible(plan)) == len(plan) {
		top.Actions = []plugin.Action{primary(undoing("Undo this change", paramsOf(r), plan))}
	}
	view.Blocks = slices.Concat([]plugin.Block{top, difference(patch)}, undoOne(patch, plan))
	return view, err
}

func difference(patch sync.Patch) plugin.Block {
	switch {
	case patch.Gap != "":
		return plugin.Block{Status: &plugin.Status{Label: "This change cannot be shown", Tone: plugin.Warning, Detail: patch.Gap, Hint: views.Byline(patch.To)}}
	case patch.To.MovedTo != "":
		return plugin.Block{Text: views.Byline(patch.To)}
	}
	block := plugin.Block{Diff: &plugin.Diff{Left: views.Side("Before", patch.From, patch.Old), Right: views.Side("After", patch.To, patch.New)}}
	if patch.To.MovedFrom != "" {
		block.Text = "It was moved here from " + patch.To.MovedFrom + "."
	}
	return block
}
