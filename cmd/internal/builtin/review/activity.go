package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const (
	week            = 7 * 24 * time.Hour
	stintsPerScreen = 10
	changesPerStint = 5
)

// A stint is a session, or else what one person changed on one machine in a day.
type stint struct{ session, machine, author, day string }

func stintOf(r sync.Revision) stint {
	if r.Session != "" {
		return stint{session: r.Session}
	}
	return stint{machine: r.Machine, author: r.Author, day: r.Time.Local().Format(time.DateOnly)}
}

func stintIn(p plugin.Params) stint { return stint{p["session"], p["machine"], p["author"], p["day"]} }

func (s stint) params() plugin.Params {
	if s.session != "" {
		return plugin.Params{"session": s.session}
	}
	return plugin.Params{"machine": s.machine, "author": s.author, "day": s.day}
}

func (s stint) target() plugin.Target {
	target := views.Memory("session", "")
	for name, value := range s.params() {
		target = target.With(name, value)
	}
	return target
}

// changes returns the revisions that are somebody's work, newest first, with one for each move.
func (v Views) changes(limit int) ([]sync.Revision, error) {
	log, err := v.Memory.Vault.Log("", limit)
	return slices.DeleteFunc(log, func(r sync.Revision) bool {
		return r.Kind == sync.KindPurge || r.MovedTo != "" || r.Kind == sync.KindMerge && r.Program == ""
	}), err
}

func (v Views) changesIn(s stint) ([]sync.Revision, error) {
	log, err := v.changes(0)
	return slices.DeleteFunc(log, func(r sync.Revision) bool { return stintOf(r) != s }), err
}

// Latest lists the last few changes.
func (v Views) Latest(n int) (*plugin.Table, error) {
	log, err := v.changes(2 * n) // half of each move is left out
	table := &plugin.Table{Columns: []string{"Note", "By", "When"}}
	for _, r := range log[:min(n, len(log))] {
		name := views.Named(r)
		if !r.Deleted {
			name.To = new(views.Memory("note", r.Path))
		}
		table.Rows = append(table.Rows, []plugin.Cell{name, views.By(r), {Time: r.Time}})
	}
	return table, err
}

// Activity lists the last week's changes by session.
func (v Views) Activity(ctx context.Context, here plugin.Target) (plugin.View, error) {
	log, err := v.changes(0)
	if err != nil {
		return plugin.View{}, err
	}
	stints := ops.Group(ops.Filter{Since: time.Now().Add(-week)}.Apply(log), stintOf)
	slices.SortStableFunc(stints, func(a, b []sync.Revision) int { return b[0].Time.Compare(a[0].Time) })
	view := plugin.View{Title: "Activity", Subtitle: "What agents and people changed in the last week, by session."}
	if len(stints) == 0 {
		view.Blocks = []plugin.Block{{Table: &plugin.Table{Empty: "Nothing has changed in the last week."}}}
	}
	ctx, cancel := views.Briefly(ctx, v.Memory)
	defer cancel()
	shown, pager := views.PagedBy(stintsPerScreen, stints, here)
	for _, revisions := range shown {
		block := summary(revisions)
		if block.Table, err = v.changeTable(ctx, revisions[:min(len(revisions), changesPerStint)]); err != nil {
			return view, err
		}
		view.Blocks = append(view.Blocks, block)
	}
	view.Blocks = append(view.Blocks, pager...)
	return view, nil
}

func summary(revisions []sync.Revision) plugin.Block {
	label := "Review or undo all of it"
	if len(revisions) > changesPerStint {
		label = "Review or undo all " + views.Count(len(revisions), "change")
	}
	return plugin.Block{Heading: title(revisions), Text: extent(revisions), Links: []plugin.Link{{Label: label, To: stintOf(revisions[0]).target()}}}
}

func title(revisions []sync.Revision) string {
	s := ops.SessionOf(revisions)
	if s.ID == "" {
		return cmp.Or(s.Author, "Someone") + " on " + s.Machine
	}
	return ops.Writer(sync.Revision{Machine: s.Machine, Byline: sync.Byline{Author: s.Author, Agent: cmp.Or(s.Agent, "an agent")}})
}

func extent(revisions []sync.Revision) string {
	s := ops.SessionOf(revisions)
	where := "No agent session recorded"
	if s.ID != "" {
		where = views.Circumstances(sync.Byline{Session: s.ID, Branch: s.Branch})
	}
	return fmt.Sprintf("%s · %s to %s · %s", where, views.Count(len(revisions), "change"), views.Count(len(s.Notes), "note"), s.Last.Local().Format("Mon 2 Jan, 15:04"))
}

// Session shows all that a session changed, and what undoing it would do.
func (v Views) Session(ctx context.Context, here plugin.Target) (plugin.View, error) {
	s := stintIn(here.Params)
	revisions, err := v.changesIn(s)
	if err != nil || len(revisions) == 0 {
		return plugin.View{}, cmp.Or(err, error(&ops.Failure{Kind: ops.KindNotFound, Message: "no changes are recorded for that session"}))
	}
	ctx, cancel := views.Briefly(ctx, v.Memory)
	defer cancel()
	plan, err := v.plan(ctx, s.params())
	if err != nil {
		return plugin.View{}, err
	}
	shown, pager := views.Paged(revisions, here)
	table, err := v.changeTable(ctx, shown)
	blocks := append([]plugin.Block{{Heading: "What it changed", Table: table}}, pager...)
	return plugin.View{Title: title(revisions), Subtitle: extent(revisions), Blocks: append(blocks, undoAll(s, plan)), Still: true}, err
}
