package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const (
	bringBackAction = "bring-back"
	// mostTicked bounds one form. The rest are listed once those have been dealt with.
	mostTicked = 2000
	// burstGap is the longest pause between deletions that are shown as one.
	burstGap        = 10 * time.Minute
	burstsPerScreen = 10
)

// Bursts splits deletions, newest first, into those that one machine made together.
func Bursts(all []sync.Deletion) (bursts [][]sync.Deletion) {
	open := map[string]int{} // by machine, the burst that its last deletion went to
	for _, d := range all {
		i, ok := open[d.Revision.Machine]
		if !ok || bursts[i][len(bursts[i])-1].Revision.Time.Sub(d.Revision.Time).Abs() > burstGap {
			i, bursts = len(bursts), append(bursts, nil)
		}
		open[d.Revision.Machine], bursts[i] = i, append(bursts[i], d)
	}
	return bursts
}

// Deleted lists the deleted notes. Those that went together can be brought back together.
func (v Views) Deleted(here plugin.Target) plugin.View {
	view := plugin.View{Title: "Deleted notes", Subtitle: "A note that you bring back returns on your other machines too, once they sync."}
	shown, pager := views.PagedBy(burstsPerScreen, Bursts(v.Memory.Vault.Deletions()), here)
	if view.Still = len(shown) > 0; !view.Still {
		view.Blocks = []plugin.Block{{Table: &plugin.Table{Empty: "No note has been deleted."}}}
	}
	for _, burst := range shown {
		block := Checklist(burst)
		block.Heading = fmt.Sprintf("%s deleted on %s", views.Count(len(burst), "note"), burst[0].Revision.Machine)
		view.Blocks = append(view.Blocks, block)
	}
	view.Blocks = append(view.Blocks, pager...)
	return view
}

// Checklist lists some deletions with a box each, under the button that brings back those that are ticked.
func Checklist(deletions []sync.Deletion) plugin.Block {
	block := plugin.Block{Table: &plugin.Table{Columns: []string{"Note", "Deleted by", "When"}}}
	if len(deletions) > mostTicked {
		block.Text = fmt.Sprintf("These are the latest %d. The others are listed once these have been dealt with.", mostTicked)
		deletions = deletions[:mostTicked]
	}
	for _, d := range slices.SortedFunc(slices.Values(deletions), byPath) {
		name := deletionCell(d)
		if len(deletions) > 1 {
			name.Item = string(d.Revision.ID)
		}
		block.Table.Rows = append(block.Table.Rows, []plugin.Cell{name, views.By(d.Revision), {Time: d.Revision.Time}})
	}
	block.Actions = []plugin.Action{BringBack(deletions...)}
	return block
}

func byPath(a, b sync.Deletion) int { return strings.Compare(a.Revision.Path, b.Revision.Path) }

func deletionCell(d sync.Deletion) plugin.Cell {
	cell := plugin.Cell{Text: d.Revision.Path, To: views.Revision(d.Revision.Path, d.Revision.ID)}
	if !d.Revision.Deleted {
		cell.Tags = append(cell.Tags, plugin.Tag{Label: "emptied"})
	}
	switch {
	case d.Elsewhere:
		cell.Tags = append(cell.Tags, plugin.Tag{Label: "still on other machines"})
	case d.Revision.Draft:
		cell.Tags = append(cell.Tags, plugin.Tag{Label: "no other machine has it", Tone: plugin.Warning})
	default:
		cell.Tags = append(cell.Tags, plugin.Tag{Label: "deleted everywhere", Tone: plugin.Warning})
	}
	return cell
}

// BringBack is the button that undoes some deletions.
func BringBack(deletions ...sync.Deletion) plugin.Action {
	ids := make([]string, len(deletions))
	for i, d := range deletions {
		ids[i] = string(d.Revision.ID)
	}
	a := plugin.Action{Label: "Restore", Name: bringBackAction, Params: plugin.Params{plugin.ItemsParam: strings.Join(ids, " ")}}
	if len(deletions) > 1 {
		a.Label, a.Primary = "Bring them back", true
	}
	return a
}

// Ticked returns the deletions that an action of a Checklist names, if they still stand.
func (v Views) Ticked(params plugin.Params) (ticked []sync.Revision) {
	ids := slices.Sorted(strings.FieldsSeq(params[plugin.ItemsParam]))
	for _, d := range v.Memory.Vault.Deletions() {
		if _, named := slices.BinarySearch(ids, string(d.Revision.ID)); named {
			ticked = append(ticked, d.Revision)
		}
	}
	return ticked
}

func (v Views) bringBack(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	back, err := v.Memory.Vault.Undelete(ctx, v.Ticked(params), views.Program)
	if err = ops.Partly(back, err); len(back) == 1 {
		return views.Done(nil, "Restored %s.", back[0].Path), err
	}
	return views.Done(nil, "Brought back %s.", views.Count(len(back), "note")), err
}
