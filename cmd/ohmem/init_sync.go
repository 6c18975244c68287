package main

import (
	"context"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
)

// showDestination leaves it to the status of the mount or watcher to say why there is none.
func (r *initRun) showDestination(ctx context.Context) error {
	if s, err := r.config.Settings(); err == nil && s.Admit(ctx) == nil {
		place := ops.Place{Remote: settings.Place(s.Remote), User: s.Remote.User, ReadOnly: s.Remote.ReadOnly}
		r.stdout.line("the notes sync to %s, in project %s", describeRemote(place), s.Project)
	}
	return nil
}

func (r *initRun) start(ctx context.Context) error {
	err := starter{r.cli, r.client}.mountOrWatch(ctx)
	r.changed = r.changed || err == nil
	return err
}

// keep leaves a mount or a watcher as it is. But a watcher does not follow a project that is moved.
func (r *initRun) keep(ctx context.Context, holder daemon.Identity) error {
	if holder.Role == daemon.RoleWatch && holder.Dir != r.config.Memory {
		if _, err := daemon.Unmount(ctx, r.client, daemon.UnmountRequest{NoPush: true}); err != nil {
			return err
		}
		return r.start(ctx)
	}
	status, err := daemon.Call(ctx, r.client, daemon.Status, daemon.None{})
	if err == nil {
		r.printStarted("already "+startedVerbs[holder.Role], status)
	}
	return err
}

var startedVerbs = map[daemon.Role]string{daemon.RoleMount: "mounted", daemon.RoleWatch: "watching"}
