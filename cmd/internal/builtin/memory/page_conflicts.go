package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

var errMovedOn = errors.New("the versions have changed since they were shown, so nothing was done")

func (n notes) conflict(path string) (sync.Conflict, error) {
	if c, err := n.Vault.Conflict(path); err == nil && c.Path == path {
		return c, nil
	}
	return sync.Conflict{}, fmt.Errorf("%s is not in conflict", note.Name(path))
}

func (p page) conflicts(_ context.Context, params plugin.Params) (plugin.View, error) {
	shown, pager := views.Paged(p.Vault.Conflicts(), plugin.Target{Page: ID, Params: params})
	table := &plugin.Table{Columns: []string{"Note", "Merge", "Changed"}, Empty: "No conflicts. Every note has one version."}
	for _, c := range shown {
		var theirs []string
		latest := c.Mine.Revision.Time
		for _, v := range c.Theirs {
			theirs = append(theirs, ops.Writer(v.Revision))
			if v.Revision.Time.After(latest) {
				latest = v.Revision.Time
			}
		}
		verdict := plugin.Tag{Label: "needs your choice", Tone: plugin.Warning}
		if c.Mergeable {
			verdict = plugin.Tag{Label: "merges cleanly", Tone: plugin.Good}
		} else if c.Settles > 0 {
			verdict.Label = "merges in part"
		}
		table.Rows = append(table.Rows, []plugin.Cell{
			{Text: c.Path, To: new(views.Memory("conflict", c.Path)), Detail: "Mine by " + ops.Writer(c.Mine.Revision) + ", theirs by " + strings.Join(theirs, " and ")},
			{Tags: []plugin.Tag{verdict}},
			{Time: latest},
		})
	}
	return plugin.View{
		Title: "Conflicts", Subtitle: "Notes that were changed in two places at once. Both versions are kept until you choose.",
		Blocks: append([]plugin.Block{{Table: table}}, pager...),
	}, nil
}

// compare shows mine beside each other version, with the ways to settle them.
func (p page) compare(ctx context.Context, params plugin.Params) (plugin.View, error) {
	c, err := p.conflict(params["path"])
	if err != nil {
		return p.note(ctx, params) // settled meanwhile
	}
	choose := func(label, file string, choice sync.Choice) plugin.Action {
		return plugin.Action{Label: label, Name: "resolve", Params: plugin.Params{"path": c.Path, "file": file, "choice": string(choice), "seen": versions(c)}}
	}
	merge := choose("Merge", c.Path, sync.MergeBoth)
	merge.Primary, merge.Disabled = c.Mergeable, c.Settles == 0
	top := plugin.Block{
		Status:  mergeStatus(c),
		Actions: []plugin.Action{merge, choose("Keep mine", c.Path, sync.KeepMine)},
		Links:   []plugin.Link{{Label: "Edit", To: combineAt(c)}},
	}
	diffs, err := p.diffs(ctx, c)
	if len(diffs) == 1 {
		top.Actions = append(top.Actions, choose("Take theirs", c.Theirs[0].File, sync.TakeTheirs))
	} else {
		for i := range diffs {
			diffs[i].Heading = c.Theirs[i].File
			diffs[i].Actions = []plugin.Action{choose("Take theirs", c.Theirs[i].File, sync.TakeTheirs)}
		}
	}
	blocks := slices.Concat([]plugin.Block{top}, diffs, mergePreview(c, diffs))
	return plugin.View{Title: c.Path, Subtitle: "Changed in two places at once. The version that you do not keep goes to the backups.", Blocks: blocks, Still: true}, err
}

// mergePreview shows the text that Merge would give. diffs each have mine on their left.
func mergePreview(c sync.Conflict, diffs []plugin.Block) []plugin.Block {
	if c.Merged == nil || len(diffs) == 0 {
		return nil
	}
	merged := plugin.Side{Label: "After the merge", Text: note.Decode(c.Merged).String}
	return []plugin.Block{{Heading: "What Merge would give", Diff: &plugin.Diff{Left: diffs[0].Diff.Left, Right: merged}}}
}

func mergeStatus(c sync.Conflict) *plugin.Status {
	switch {
	case c.Mergeable:
		return &plugin.Status{Label: "These merge cleanly", Tone: plugin.Good, Detail: "Merging keeps the changes of both sides."}
	case c.Settles > 0:
		detail := fmt.Sprintf("Merging settles %d of the %d other versions. The rest need your choice: %s", c.Settles, len(c.Theirs), c.Obstacle)
		return &plugin.Status{Label: "Some of these merge", Tone: plugin.Warning, Detail: detail}
	}
	return &plugin.Status{Label: "These need your choice", Tone: plugin.Warning, Detail: c.Obstacle}
}

func (p page) diffs(ctx context.Context, c sync.Conflict) ([]plugin.Block, error) {
	mine, err := p.body(ctx, c.Mine)
	if err != nil {
		return nil, err
	}
	var blocks []plugin.Block
	for _, v := range c.Theirs {
		theirs, err := p.body(ctx, v)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, plugin.Block{Diff: &plugin.Diff{
			Left: views.Side("Mine", c.Mine.Revision, mine), Right: views.Side("Theirs", v.Revision, theirs), Peers: true,
		}})
	}
	return blocks, nil
}

func (p page) body(ctx context.Context, v sync.Version) ([]byte, error) {
	if v.Revision.Deleted {
		return nil, nil
	}
	_, body, err := p.Vault.Read(ctx, v.Revision.Path, v.Revision.ID)
	return body, err
}

// versions identifies what a person saw, so that a choice settles nothing else.
func versions(c sync.Conflict) string {
	seen := ops.Short(c.Mine.Revision.ID)
	for _, v := range c.Theirs {
		seen += "-" + ops.Short(v.Revision.ID)
	}
	return seen
}

func (p page) resolve(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	c, err := p.conflict(params["path"])
	if err != nil {
		return plugin.Outcome{}, err
	}
	if versions(c) != params["seen"] {
		return plugin.Outcome{}, errMovedOn
	}
	choice := sync.Choice(params["choice"])
	_, err = p.Vault.Resolve(sync.Edit{Path: params["file"], Program: views.Program}, choice)
	if left := p.LeftBy(choice, params["file"]); len(left) > 0 {
		return views.Done(new(views.Memory("conflict", c.Path)), "Merged some versions. Other versions left for you to choose: %d.", len(left)), err
	}
	return p.resolved(c.Path), err
}

func (p page) resolved(path string) plugin.Outcome {
	if _, err := p.conflict(path); err == nil {
		return views.Done(new(views.Memory("conflict", path)), "That version is settled, and another remains.")
	}
	if _, ok := ops.DropOf(p.Vault.Status(), path); ok {
		return views.Done(new(views.Memory("note", path)), "The conflict is settled, and the note still has dropped lines.")
	}
	return views.Done(new(views.Memory("conflicts", "")), "Resolved %s.", path)
}
