package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	gosync "sync"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// A syncAll syncs every vault whose destination someone has chosen.
type syncAll struct {
	allVaults
	request  ops.SyncRequest
	terminal gosync.Mutex // held to ask a question or to print
}

// skipped is why a vault was passed by, which is no failure.
type skipped struct{ error }

func (s skipped) Unwrap() error { return s.error }

// syncAllVaults exits with the first failure's code, and otherwise as one sync would for all the notes together.
func syncAllVaults(ctx context.Context, c *cli, r ops.SyncRequest) error {
	if err := refuseOneID("sync"); err != nil {
		return err
	}
	a, err := findAllVaults(c)
	if err != nil {
		return err
	}
	if len(a.list) == 0 {
		c.stderr.line("there is no vault on this machine")
	}
	return (&syncAll{allVaults: a, request: r}).run(ctx)
}

func (s *syncAll) run(ctx context.Context) error {
	failure, waiting := exitDone, exitDone
	forEachVault(ctx, s.allVaults, func(v settings.Listed) (ops.Synced, error) { return s.syncOne(ctx, v) },
		func(v settings.Listed, synced ops.Synced, err error) {
			s.terminal.Lock()
			defer s.terminal.Unlock()
			switch {
			case errors.As(err, new(skipped)) && v.SetAside(): // a hint to switch it on would lead to the pin that was left
			case errors.As(err, new(skipped)), errors.Is(err, settings.ErrGone):
				s.stderr.line("skipped %s: %s", v.Root, err.Error())
				s.stderr.hint(attention.From(v.Root, hint.Of(err)))
			case err != nil:
				failure = cmp.Or(failure, s.fail(v, err))
			default:
				s.stdout.line("%s: %s", v.Root, summarizeSync(synced, s.request.DryRun))
				printWaiting(s.stderr, v.Root, synced.Status)
				waiting = max(waiting, syncExit(synced.Status))
			}
		})
	return cmp.Or[error](ctx.Err(), cmp.Or(failure, waiting))
}

func (s *syncAll) syncOne(ctx context.Context, v settings.Listed) (none ops.Synced, err error) {
	client, err := s.client(ctx, v)
	if err != nil {
		return none, err
	}
	found, err := client.Project.Existing()
	if err != nil {
		return none, err
	}
	switch reason, err := found.CheckChosen(); {
	case err != nil:
		return none, err
	case reason != nil:
		return none, skipped{reason}
	}
	if _, first := found.FirstSync(settings.Change{}); first {
		if err := s.checkFirst(ctx, client.Project); err != nil {
			return none, err
		}
	}
	return daemon.Call(ctx, client, daemon.Sync, s.request)
}

func (s *syncAll) checkFirst(ctx context.Context, project *settings.Project) error {
	s.terminal.Lock()
	defer s.terminal.Unlock()
	return firstSync{cli: s.cli, dryRun: s.request.DryRun}.check(ctx, project)
}

// summarizeSync is printSynced in one line that names no note.
func summarizeSync(s ops.Synced, dryRun bool) string {
	var parts []string
	add := func(happened bool, done, would, what string) {
		if happened && dryRun {
			parts = append(parts, "would "+would+" "+what)
		} else if happened {
			parts = append(parts, done+" "+what)
		}
	}
	project := "project " + s.Status.Project + " in " + s.Status.Remote
	add(s.Created, "created", "create", project)
	add(s.Joined, "joined", "join", project)
	add(len(s.Republished) > 0, "republished", "republish", count(len(s.Republished), "note"))
	add(len(s.Pulled) > 0, "pulled", "pull", count(len(s.Pulled), "note")+deletions(s.Pulled))
	add(len(s.Pushed) > 0, "pushed", "push", count(len(s.Pushed), "note")+deletions(s.Pushed))
	if s.Status.Pending > 0 && !dryRun {
		parts = append(parts, count(s.Status.Pending, "note")+" still pending")
	}
	if parts == nil && len(s.Status.Held) > 0 {
		return "nothing else to sync"
	}
	return cmp.Or(strings.Join(parts, ", "), "up to date")
}

// printWaiting only counts the held notes, so their findings do not count as shown.
func printWaiting(o output, root string, s ops.Status) {
	for _, w := range s.DeletedByOthers {
		o.line("%s %s: %s", o.paint(yellow, "deleted:"), root, ops.DescribeWipe(w))
		o.hint(attention.From(root, ops.WipeHint(w)))
	}
	s.DeletedByOthers = nil
	if waits := attention.Count(s.Status, attention.Counts{}).String(); waits != "" {
		o.hint(attention.From(root, waitingHint(waits)))
	}
}
