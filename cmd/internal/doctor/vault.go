package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func (e *exam) vault(ctx context.Context, v *settings.Vault) {
	before := len(e.report.Findings)
	remote, allowed := e.settings(ctx, v)
	if allowed {
		e.store(ctx, remote)
	}
	explained := !allowed || Report{Findings: e.report.Findings[before:]}.Failed()
	if !explained {
		e.origin(ctx, v)
	}
	status, err := e.Status(ctx, v)
	e.damagedCaches(v) // afterwards, since opening the vault may set one aside
	if err != nil {
		e.failure(Sync, err)
		return
	}
	e.report.State, e.report.Transitions = status.State, append(e.report.Transitions, status.Transitions...)
	if !explained || allowed && status.State == sync.Disabled {
		e.state(status)
	}
	if e.Environment != nil {
		e.warning(Settings, e.Environment(ctx, v, status))
	}
	e.notes(status)
	if e.Verify != nil {
		e.hashes(e.Verify(ctx, v))
	}
}

func (e *exam) damagedCaches(v *settings.Vault) {
	for _, dir := range v.DamagedCaches() {
		e.add(Disk, Warn, "a damaged cache was set aside as "+dir,
			"no note was lost, but any unpublished history is only in that folder; check the disk, and delete the folder unless you need that history")
	}
}

func (e *exam) state(s sync.Status) {
	switch s.State {
	case sync.AuthRequired, sync.NeedsDecision:
		e.add(Sync, Fail, cmp.Or(s.Cause, "sync has stopped"), cmp.Or(s.Hint, "run `ohmem sync` to see why"))
	case sync.CommittedNotPushed:
		e.add(Sync, Warn, "the last push failed: "+s.Cause, cmp.Or(s.Hint, "run `ohmem sync`"))
	case sync.Disabled: // although the settings allow sync, so the mount or watcher has gone
		e.add(Sync, Warn, s.Cause, cmp.Or(s.Hint, tryAgain))
	default:
		e.ok(Sync, "nothing has stopped sync")
	}
}

func (e *exam) notes(s sync.Status) {
	var marked, held []string
	for _, h := range s.Held {
		if h.Reason == sync.HoldMarkers {
			marked = append(marked, h.Path)
		} else if h.Revisions == "" {
			held = append(held, fmt.Sprintf("%s (%s)", h.Path, h.Reason))
		}
	}
	if len(marked) > 0 {
		e.add(Markers, Fail, "git's conflict markers are in "+some(marked), "edit them out, or run `ohmem sync --allow NOTE` if they belong there")
	} else {
		e.ok(Markers, "no note is held for git's conflict markers")
	}
	screened := slices.DeleteFunc(slices.Clone(s.Held), func(h sync.Held) bool { return h.Revisions == "" })
	for _, h := range screened {
		e.report.Findings = append(e.report.Findings, Screened(h))
	}
	if len(held) > 0 {
		e.add(Notes, Warn, "held back from sync: "+some(held), "run `ohmem status` to see what to do about each")
	}
	if len(s.Conflicts) > 0 {
		e.add(Notes, Warn, "in conflict: "+some(s.Conflicts), "run `ohmem conflicts`, then `ohmem resolve`")
	}
	var dropped []string
	for _, d := range s.Dropped {
		dropped = append(dropped, d.Path)
	}
	if len(dropped) > 0 {
		e.add(Notes, Warn, "another writer's new lines were dropped from "+some(dropped), "run `ohmem status`, which shows them and how to put them back")
	}
	if len(screened)+len(held)+len(s.Conflicts)+len(dropped) == 0 {
		e.ok(Notes, "notes: %d, waiting to be published: %d", s.Notes, s.Pending)
	}
}

func (e *exam) hashes(v sync.Verified, err error) {
	if err != nil {
		e.failure(Hashes, err)
		return
	}
	for _, repaired := range v.Mended {
		e.add(Hashes, Warn, repaired, "nothing is lost; unless gc was given a short --keep, check the disk and the store's lifecycle rules")
	}
	for _, damaged := range v.Damaged {
		e.add(Hashes, Fail, damaged, "run `ohmem doctor --deep` on a machine that still has this text")
	}
	switch {
	case v.StoreSkipped != "":
		e.add(Hashes, Warn, fmt.Sprintf("checked %d texts in the cache and none in the store: %s", v.CacheBodies, v.StoreSkipped), "run it again once sync is running")
	case len(v.Damaged) == 0:
		e.ok(Hashes, "checked %d texts in the cache and %d in the store", v.CacheBodies, v.StoreBodies)
	}
}
