package memory

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

const (
	recentChanges     = 5
	fewestInAWipe     = 3
	alwaysReported    = 10 // this many deletions by someone else are in the status, until they are accepted
	recentTransitions = 10
)

var states = map[sync.State]plugin.Tag{
	sync.Idle:               {Label: "Idle"},
	sync.Debouncing:         {Label: "Waiting for more saves"},
	sync.Committing:         {Label: "Preparing to send"},
	sync.Fetching:           {Label: "Receiving"},
	sync.Pushing:            {Label: "Sending"},
	sync.CommittedNotPushed: {Label: "Saved here, not sent", Tone: plugin.Warning},
	sync.Migrating:          {Label: "Paused for an import", Tone: plugin.Warning},
	sync.AuthRequired:       {Label: "Sign-in needed", Tone: plugin.Bad},
	sync.NeedsDecision:      {Label: "Paused for a decision", Tone: plugin.Bad},
	sync.Disabled:           {Label: "Disabled"},
}

func (p page) overview(_ context.Context, _ plugin.Params) (plugin.View, error) {
	s := p.Status()
	status, alerts := p.standing(s), slices.Concat(waiting(s), droppedAlert(s), p.recentWipes(s))
	if status.Facts = facts(s); status.Tone == plugin.Good && len(alerts) > 0 {
		status.Label, status.Tone = "Synced, but something needs attention", plugin.Warning
	}
	latest, err := p.review.Latest(recentChanges)
	latest.Empty = noNotes
	return plugin.View{Title: "Overview", Subtitle: s.Dir, Blocks: slices.Concat(
		[]plugin.Block{{Status: &status, Switch: &plugin.Switch{Label: "Sync", On: !s.Off, Action: "switch"}, Actions: syncActions(s)}},
		alerts,
		[]plugin.Block{{Heading: "Latest changes", Table: latest}, {Heading: "Sync activity", Table: transitions(s.Transitions)}},
	)}, err
}

func waiting(s ops.Status) (blocks []plugin.Block) {
	if n := len(s.Conflicts); n > 0 {
		blocks = append(blocks, views.Alert(views.Count(n, "conflict"), "Both versions are kept until you choose.", "Review conflicts", views.Memory("conflicts", "")))
	}
	if n := len(s.Held); n > 0 {
		blocks = append(blocks, views.Alert(views.Count(n, "held note"), "They are kept out of sync until you decide.", "Review held notes", views.Memory("held", "")))
	}
	for _, w := range s.DeletedByOthers {
		blocks = append(blocks, review.WipeAlert(w))
	}
	return blocks
}

// recentWipes tells of the notes that were deleted together in the last day, on any machine, and are not held.
// It leaves to the status what that reports, or has reported.
func (p page) recentWipes(s ops.Status) (blocks []plugin.Block) {
	recent := slices.DeleteFunc(p.Vault.Deletions(), func(d sync.Deletion) bool {
		reported := slices.ContainsFunc(s.DeletedByOthers, func(w sync.Wipe) bool {
			_, found := slices.BinarySearch(w.Notes, d.Revision.Path)
			return found
		})
		return d.Held || reported || time.Since(d.Revision.Time) > 24*time.Hour
	})
	for _, burst := range review.Bursts(recent) {
		if len(burst) >= fewestInAWipe && (burst[0].Revision.Local || len(burst) < alwaysReported && s.Notes > 0) {
			label := views.Count(len(burst), "note") + " deleted on " + burst[0].Revision.Machine
			blocks = append(blocks, views.Alert(label, "If that was not meant, they can be brought back together.", "Review deleted notes", views.Memory("deleted", "")))
		}
	}
	return blocks
}

// standing puts the state as a person would ask about it.
func (p page) standing(s ops.Status) plugin.Status {
	state := states[s.State]
	c := plugin.Status{Label: state.Label, Tone: state.Tone, Detail: s.Cause, Hint: views.Hint(s.Hint, "")}
	switch {
	case s.Off:
		return plugin.Status{Label: "Sync is off", Detail: "Saves are still recorded, and nothing leaves this machine."}
	case s.State == sync.Disabled:
		c.Label = "On this machine only"
	case s.State != sync.Idle:
	case s.Cause != "":
		c.Label, c.Tone = "The last sync failed", plugin.Warning
	case s.LastSync.IsZero():
		c.Label = "Not synced yet"
	case s.Pending > 0:
		c.Label, c.Detail = views.Count(s.Pending, "change")+" not sent yet", views.WhyUnsent(p.Memory, s)
	default:
		c.Label, c.Tone = "Synced", plugin.Good
	}
	return c
}

func facts(s ops.Status) []plugin.Fact {
	last, store, mount := plugin.Cell{Time: s.LastSync}, "Signed out", "Not mounted"
	if s.LastSync.IsZero() {
		last.Text = "Never"
	}
	if s.Remote != "" {
		store = s.Remote + " as " + s.User
	}
	if s.ReadOnly {
		store += " (read-only)"
	}
	if s.Mounted {
		mount = "Mounted"
	}
	return []plugin.Fact{
		{Label: "Notes", Value: plugin.Cell{Text: humanize.Comma(int64(s.Notes))}},
		{Label: "Waiting to send", Value: plugin.Cell{Text: humanize.Comma(int64(s.Pending))}},
		{Label: "Last sync", Value: last},
		{Label: "Folder", Value: plugin.Cell{Text: mount}},
		{Label: "Store", Value: plugin.Cell{Text: store}},
	}
}

func syncActions(s ops.Status) []plugin.Action {
	actions := []plugin.Action{{Label: "Sync now", Name: "sync", Primary: true, Disabled: s.Off || s.Remote == ""}}
	if s.State == sync.NeedsDecision && !s.Off {
		actions = append(actions, plugin.Action{
			Label: "Resume", Name: "sync", Params: plugin.Params{"resume": "true", "cause": s.Cause},
			Confirm: "If the cause is gone, sync continues and sends again anything that the store has lost. Nothing is deleted.",
		})
	}
	return actions
}

func transitions(all []sync.Transition) *plugin.Table {
	table := &plugin.Table{Columns: []string{"State", "Cause", "When"}, Empty: "Sync has done nothing yet."}
	for _, t := range slices.Backward(all[max(0, len(all)-recentTransitions):]) {
		table.Rows = append(table.Rows, []plugin.Cell{{Tags: []plugin.Tag{states[t.To]}}, {Text: t.Cause}, {Time: t.Time}})
	}
	return table
}

func (p page) setSwitch(_ context.Context, params plugin.Params) (plugin.Outcome, error) {
	on, err := strconv.ParseBool(params["on"])
	if err != nil {
		return plugin.Outcome{}, ops.Invalid("on must be true or false")
	}
	s, err := p.Switch(ops.SwitchRequest{On: on})
	switch {
	case err != nil:
		return plugin.Outcome{}, err
	case on && s.Off:
		return plugin.Outcome{}, ops.WithHint(fmt.Errorf("%w for the whole machine", sync.ErrOff), "run `ohmem sync on --all`")
	case on:
		return views.Done(nil, "Sync is on."), nil
	}
	return views.Done(nil, "Sync is off until you switch it on again."), nil
}

func (p page) syncNow(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
	r, err := p.Sync(ctx, ops.SyncRequest{Resume: params["resume"] == "true"}, nil)
	var did []string
	if n := len(r.Pulled); n > 0 {
		did = append(did, "received "+views.Count(n, "change"))
	}
	if n := len(r.Pushed) + len(r.Republished); n > 0 {
		did = append(did, "sent "+views.Count(n, "change"))
	}
	if did == nil {
		did = []string{"nothing was received or sent"}
	}
	return views.Done(nil, "Synced: %s.", strings.Join(did, " and ")), err
}
