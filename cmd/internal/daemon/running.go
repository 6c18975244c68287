package daemon

import (
	"context"
	"errors"
	"os"
	"os/signal"
	gosync "sync"

	"ohmem/fs"
)

// syncs reports whether a holder in this role keeps the vault in sync until it is ended.
func (r Role) syncs() bool { return r == RoleMount || r == RoleWatch }

// Running returns the mount or watcher that keeps the project's notes in sync, if there is one.
func Running(ctx context.Context, c Client) (holder Identity, ok bool, err error) {
	v, err := c.vault()
	if err != nil {
		return holder, false, err
	}
	holder, err = askWithRetry(ctx, Identify, v.State, None{})
	switch {
	case errors.Is(err, errNobody):
		return holder, false, nil
	case err == nil && holder.Role == RoleMount: // a container's copy keeps alive one that is gone from here
		condition, err := fs.Inspect(v.Memory)
		return holder, condition == fs.Mounted, err
	}
	return holder, holder.Role == RoleWatch, err
}

// markRunning records that the vault is meant to be kept in sync, so that a later command can tell
// when it no longer is. It takes that back if Ctrl-C is what ends ctx: the other signals that stop a
// holder also come from a machine that shuts down, or a terminal that closes. Call end before exiting.
func (h *holder) markRunning(ctx context.Context, mark func(running bool) error) (end func()) {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	h.warn("cannot record that sync is running", mark(true))
	end = gosync.OnceFunc(func() {
		signal.Stop(interrupted) // so that a second Ctrl-C kills
		if len(interrupted) > 0 {
			h.warn("cannot record that sync was stopped on purpose", mark(false))
		}
	})
	context.AfterFunc(ctx, end)
	return end
}
