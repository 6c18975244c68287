package daemon

import (
	"context"
	"os"
	"os/signal"
	gosync "sync"
)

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
