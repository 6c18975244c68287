package daemon

import (
	"context"
	"errors"
	"fmt"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
)

// Watch syncs the project's plain files until [Unmount] ends it or ctx ends. It takes over the process as Mount does.
func Watch(ctx context.Context, c Client, o Options) (StopReport, error) {
	h, err := c.acquire(ctx, RoleWatch, o.Echo)
	if err != nil {
		return StopReport{}, err
	}
	if err := h.Vault.Settle(ctx); err != nil {
		return StopReport{}, errors.Join(err, h.close())
	}
	mark := h.settings.SetWatched
	if o.Background {
		mark = h.settings.SetWatchedInBackground
	}
	defer h.markRunning(ctx, mark)()
	return h.stayWatching(ctx, o)
}

func (h *holder) stayWatching(ctx context.Context, o Options) (StopReport, error) {
	stranded := make(chan error, 1)
	o.stranded = stranded
	stopServices := h.start(o)
	call := unmountCall{answer: func(StopReport, error) {}}
	select {
	case err := <-stranded: // without its socket nobody could end it; like a restart, this closes nothing
		return StopReport{}, err
	case call = <-h.unmounts:
		h.warn("cannot record the unmount for `mount --all`", h.settings.SetMounted(false))
	case <-ctx.Done():
	}
	h.role.Store(RoleStopping)
	stopServices()
	defer h.drain()
	report := h.releaseVault(h.lastPush(!call.NoPush))
	call.answer(report, nil)
	return report, nil
}

func errAlreadyWatched(by Identity) error {
	return &ops.Failure{
		Kind:    ops.KindExists,
		Message: fmt.Sprintf("a watcher is already running on %s, as process %d", by.Dir, by.PID),
		Next:    "use it as it is, or run `ohmem unmount` first",
	}
}

// whyNotEnded is for a holder that did not take a request to end. It has begun to stop, which is an errBusy,
// unless it is a watcher of an earlier version, which only a signal ends.
func whyNotEnded(ctx context.Context, v *settings.Vault, asked Identity) error {
	if now, _ := askWithRetry(ctx, Identify, v.State, None{}); now != asked || now.Role != RoleWatch {
		return errBusy
	}
	return ops.WithHint(fmt.Errorf("%s is kept in sync by the watcher of an earlier ohmem, which this command cannot end", asked.Dir),
		"end it with Ctrl-C or `kill %d`, and run this again", asked.PID)
}
