package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const undoAction = "undo"

func paramsOf(r sync.Revision) plugin.Params {
	return plugin.Params{"path": r.Path, "revision": string(r.ID)}
}

// plan works out the undoing of what some parameters name: a revision or a stint.
func (v Views) plan(ctx context.Context, p plugin.Params) ([]sync.Reversal, error) {
	vault := v.Memory.Vault
	switch {
	case p["revision"] != "":
		return vault.PlanRevert(ctx, []sync.Revision{{Path: p["path"], ID: sync.RevisionID(p["revision"])}})
	case p["session"] != "":
		return vault.PlanRevertSession(ctx, p["session"])
	}
	revisions, err := v.changesIn(stintIn(p))
	if err != nil {
		return nil, err
	}
	return vault.PlanRevert(ctx, revisions)
}

func possible(plan []sync.Reversal) []sync.Reversal {
	return slices.DeleteFunc(slices.Clone(plan), func(r sync.Reversal) bool { return r.Obstacle != "" })
}

// fingerprint stands for all that a plan would do, and the revisions that it would do it to.
func fingerprint(plan []sync.Reversal) string {
	sum := sha256.New()
	for _, r := range possible(plan) {
		fmt.Fprintf(sum, "%s %q %x\n", r.Revision, r.To, sha256.Sum256(r.New))
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

func undoing(label string, what plugin.Params, plan []sync.Reversal) plugin.Action {
	params := maps.Clone(what)
	params["plan"] = fingerprint(plan)
	return plugin.Action{Label: label, Name: undoAction, Params: params}
}

func primary(a plugin.Action) plugin.Action {
	a.Primary = true
	return a
}

// undoOne says what undoing a change would do, unless that is simply to go back to the text before it.
func undoOne(patch sync.Patch, plan []sync.Reversal) (blocks []plugin.Block) {
	if len(plan) == 0 {
		return []plugin.Block{{Text: "There is nothing left to undo: the note no longer has this change."}}
	}
	for _, r := range plan {
		switch {
		case r.Obstacle != "":
			blocks = append(blocks, plugin.Block{
				Status: &plugin.Status{Label: "This change cannot be undone by itself", Tone: plugin.Warning, Detail: r.Obstacle},
				Links:  []plugin.Link{{Label: "Open the note", To: views.Memory("note", r.Path)}},
			})
		case r.To != "" && r.To != patch.From.Path || !bytes.Equal(r.New, patch.Old):
			blocks = append(blocks, plugin.Block{Heading: "What undoing it would do", Text: "Later work is kept.", Diff: &plugin.Diff{
				Left:  plugin.Side{Label: "Now", Detail: r.Path, Text: note.Decode(r.Old).String},
				Right: plugin.Side{Label: "After undoing it", Detail: r.To, Text: note.Decode(r.New).String},
			}})
		}
	}
	return blocks
}

// undoAll lists what undoing a stint would do, under the button that does it.
func undoAll(s stint, plan []sync.Reversal) plugin.Block {
	block := plugin.Block{
		Heading: "What undoing all of it would do", Text: "The work of others, before it and since, is kept.",
		Table: &plugin.Table{Columns: []string{"Note"}, Empty: "There is nothing left to undo."},
	}
	for _, r := range plan {
		block.Table.Rows = append(block.Table.Rows, []plugin.Cell{reversalCell(r)})
	}
	label := "Undo this session"
	if s.session == "" {
		label = "Undo these changes"
	}
	if len(possible(plan)) > 0 {
		block.Actions = []plugin.Action{primary(undoing(label, s.params(), plan))}
	}
	return block
}

func reversalCell(r sync.Reversal) plugin.Cell {
	cell := withLines(plugin.Cell{Text: r.Path, To: new(views.Memory("note", r.Path))}, r.Old, r.New)
	switch {
	case r.Obstacle != "":
		cell.Tags, cell.Detail = []plugin.Tag{{Label: "left alone", Tone: plugin.Warning}}, "It cannot be decided, because "+r.Obstacle+"."
	case r.To == "":
		cell.Tags = []plugin.Tag{{Label: "would be deleted", Tone: plugin.Bad}}
	case r.Undelete:
		cell.Text, cell.Tags = r.To, []plugin.Tag{{Label: "would come back"}}
	case r.To != r.Path:
		cell.Tags = []plugin.Tag{{Label: "would move back to " + r.To}}
	}
	return cell
}

func (v Views) undo(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	ctx, cancel := views.Briefly(ctx, v.Memory)
	defer cancel()
	plan, err := v.plan(ctx, params)
	if err != nil {
		return plugin.Outcome{}, err
	}
	if fingerprint(plan) != params["plan"] {
		return plugin.Outcome{Tone: plugin.Warning, Message: "Nothing was undone, because the notes have changed since this was shown."}, nil
	}
	plan, err = v.Memory.Vault.Revert(plan, views.Program)
	return undone(plan), err
}

func undone(plan []sync.Reversal) plugin.Outcome {
	done := possible(plan)
	out := views.Done(nil, "Undid the changes to %s.", views.Count(len(done), "note"))
	if len(done) == 1 {
		out.Message = "Undid the change to " + done[0].Path + "."
	}
	var left []string
	for _, r := range plan {
		if r.Obstacle != "" {
			left = append(left, r.Path+" was left alone, because "+r.Obstacle+".")
		}
	}
	if len(left) > 0 {
		out.Tone, out.Hint = plugin.Warning, strings.Join(left[:min(len(left), 5)], " ")
	}
	return out
}
