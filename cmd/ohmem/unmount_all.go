package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
)

// unmountAll exits with the first failure's code.
func unmountAll(ctx context.Context, c *cli, r daemon.UnmountRequest) error {
	a, err := findAllVaults(c)
	if err != nil {
		return err
	}
	if err := os.Chdir("/"); err != nil { // or this process could be what keeps a mount busy
		return err
	}
	code, found := exitDone, false
	forEachVault(ctx, a, func(v settings.Listed) (daemon.StopReport, error) { return a.unmountOne(ctx, v, r) },
		func(v settings.Listed, report daemon.StopReport, err error) {
			if errors.Is(err, daemon.ErrNotMounted) {
				return
			}
			if found = true; err != nil {
				code = cmp.Or(code, a.fail(v, err))
				return
			}
			a.printUnmounted(v.Root, report)
		})
	if !found && ctx.Err() == nil {
		a.stderr.line("no vault is mounted")
	}
	return cmp.Or[error](ctx.Err(), code)
}

// unmountOne also takes back the mark of a mount that has died, as unmounting it by itself would.
func (a allVaults) unmountOne(ctx context.Context, v settings.Listed, r daemon.UnmountRequest) (daemon.StopReport, error) {
	if !daemon.Held(v.State) && v.Stopped() == nil {
		return daemon.StopReport{}, daemon.ErrNotMounted
	}
	client, err := a.client(ctx, v)
	if err != nil {
		return daemon.UnmountAt(ctx, v.State, r)
	}
	return daemon.Unmount(ctx, client, r)
}

func (a allVaults) printUnmounted(root string, r daemon.StopReport) {
	status := r.Status
	r.Status.Conflicts, r.Status.Held, r.Status.Dropped, r.Status.DeletedByOthers = nil, nil, nil, nil
	r.Status.Hint = attention.From(root, r.Status.Hint)
	if r.PushError != nil {
		r.PushError.Next = attention.From(root, r.PushError.Next)
	}
	a.printStopped(stoppedVerb(r), r)
	printWaiting(a.stderr, root, status)
}
