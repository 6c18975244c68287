package memory

import (
	"context"
	"errors"
	"fmt"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const whyDropped = "Another machine or agent session had just added these lines, and a save on this machine removed them."

var errDroppedSince = errors.New("the note or its dropped lines have changed since they were shown, so nothing was done")

// dropped lists the notes. Their buttons are on each note's view, beside the lines that they apply to.
func (p page) dropped(_ context.Context, params plugin.Params) (plugin.View, error) {
	shown, pager := views.Paged(p.Vault.Status().Dropped, plugin.Target{Page: ID, Params: params})
	table := &plugin.Table{Columns: []string{"Note", "Dropped"}, Empty: "No lines have been dropped."}
	for _, d := range shown {
		table.Rows = append(table.Rows, []plugin.Cell{
			{Text: d.Path, To: new(views.Memory("note", d.Path)), Detail: note.Line(d.Lines[0], 160)},
			{Text: views.Count(len(d.Lines), "line")},
		})
	}
	return plugin.View{
		Title: "Dropped lines", Subtitle: whyDropped + " They are listed for a week.",
		Blocks: append([]plugin.Block{{Table: table}}, pager...),
	}, nil
}

func droppedAlert(s ops.Status) []plugin.Block {
	if len(s.Dropped) == 0 {
		return nil
	}
	return []plugin.Block{views.Alert(views.Count(len(s.Dropped), "note")+" with dropped lines", whyDropped, "Review dropped lines", views.Memory("dropped", ""))}
}

// droppedLines shows what a note has lost, with the two ways to settle it.
func (p page) droppedLines(params plugin.Params) []plugin.Block {
	d, ok := ops.DropOf(p.Vault.Status(), params["path"])
	if !ok {
		return nil
	}
	shown, pager := views.Paged(d.Lines, plugin.Target{Page: ID, Params: params})
	block := plugin.Block{
		Status: &plugin.Status{Label: views.Count(len(d.Lines), "dropped line"), Tone: plugin.Warning, Detail: whyDropped},
		Table:  &plugin.Table{Columns: []string{"Last dropped in revision " + ops.Short(d.Revision)}},
	}
	for _, line := range shown {
		block.Table.Rows = append(block.Table.Rows, []plugin.Cell{{Text: line}})
	}
	choose := func(label string, choice sync.Choice) plugin.Action {
		return plugin.Action{
			Label: label, Name: "resolve-dropped", Primary: choice == sync.MergeBoth,
			Params: plugin.Params{"path": d.Path, "choice": string(choice), "seen": string(d.Revision)},
		}
	}
	if d.Blocked {
		block.Status.Hint = "Settle the conflict first, and then choose whether to put them back."
	} else {
		block.Actions = []plugin.Action{choose("Put them back", sync.MergeBoth), choose("Accept the loss", sync.KeepMine)}
	}
	return append([]plugin.Block{block}, pager...)
}

func (p page) resolveDropped(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	// The note is read first, so that a save that drops more after the check fails the edit's condition.
	present, _, err := p.Vault.Read(ctx, params["path"], "")
	d, ok := ops.DropOf(p.Vault.Status(), params["path"])
	switch {
	case err != nil:
		return plugin.Outcome{}, err
	case !ok:
		return plugin.Outcome{}, fmt.Errorf("%s has no dropped lines now, so nothing was done", note.Name(params["path"]))
	case d.Blocked || string(d.Revision) != params["seen"]:
		return plugin.Outcome{}, errDroppedSince
	}
	choice := sync.Choice(params["choice"])
	_, err = p.Vault.Resolve(sync.Edit{Path: d.Path, Program: views.Program, Base: present.ID}, choice)
	return views.Done(new(views.Memory("note", d.Path)), "%s %s.", settledDrop(d, choice), d.Path), err
}

// settledDrop says what a choice has done, and is followed by the note's name.
func settledDrop(d ops.Drop, choice sync.Choice) string {
	if choice == sync.MergeBoth {
		return "Put " + views.Count(len(d.Lines), "dropped line") + " back in"
	}
	return "Accepted the loss of " + views.Count(len(d.Lines), "line") + " from"
}
