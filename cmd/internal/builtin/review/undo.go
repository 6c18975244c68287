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
			block := views.Alert("This change cannot be undone by itself", r.Obstacle, "Open the note", views.Memory("note", r.Path))
			if patch.From.ID != "" && !patch.From.Deleted {
				block.Links = append(block.Links, plugin.Link{Label: "Open the revision before it", To: *views.Revision(patch.From.Path, patch.From.ID)})
			}
			blocks = append(blocks, block)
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
		Heading: "What undoing all of it would do", Text: "Changes made by others are kept.",
		Table: &plugin.Table{Columns: []string{"Note"}, Empty: "There is nothing left to undo."},
	}
	if len(plan) > mostTicked {
		block.Text += fmt.Sprintf(" These are the first %d notes of %d.", mostTicked, len(plan))
	}
	for _, r := range plan[:min(len(plan), mostTicked)] {
		block.Table.Rows = append(block.Table.Rows, []plugin.Cell{reversalCell(r)})
	}
	label := "Undo this session"
	if s.session == "" {
		label = "Undo these changes"
	}
	if len(possible(plan)) > 0 {
		undo := undoing(label, s.params(), plan)
		undo.Confirm = "This " + effects(possible(plan), "deletes", "changes") + ", on your other machines too. History keeps their text."
		block.Actions = []plugin.Action{undo}
	}
	return block
}

// effects sums up a plan, as in "deletes 2 notes and changes 1 note".
func effects(plan []sync.Reversal, deletes, changes string) string {
	var parts []string
	kept := slices.DeleteFunc(slices.Clone(plan), func(r sync.Reversal) bool { return r.To == "" })
	if n := len(plan) - len(kept); n > 0 {
		parts = append(parts, deletes+" "+views.Count(n, "note"))
	}
	if len(kept) > 0 {
		parts = append(parts, changes+" "+views.Count(len(kept), "note"))
	}
	return strings.Join(parts, " and ")
}

func reversalCell(r sync.Reversal) plugin.Cell {
	cell := withLines(plugin.Cell{Text: r.Path, To: new(views.Memory("note", r.Path))}, r.Old, r.New)
	switch {
	case r.Obstacle != "":
		cell.Tags, cell.Detail = []plugin.Tag{{Label: "left alone", Tone: plugin.Warning}}, "It cannot be undone, because "+r.Obstacle+"."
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
	out := views.Done(nil, "Undone. That %s.", effects(done, "deleted", "changed"))
	switch {
	case len(done) == 0:
		out.Message = "Nothing was undone."
	case len(done) == 1 && done[0].To == "":
		out.Message = "Undone, which deleted " + done[0].Path + "."
	case len(done) == 1:
		out.Message = "Undid the change to " + done[0].To + "."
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
