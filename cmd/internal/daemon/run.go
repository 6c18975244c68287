package daemon

import (
	"context"
	"errors"
	"io"
	"os"
	gosync "sync"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/fs"
)

// monitorInterval is how often a mount or a watcher looks at its surroundings.
const monitorInterval = 2 * time.Second

// onBeat shortens a pause of at least monitorInterval so that it ends on a multiple of that. Waking the
// process costs more than what an idle daemon then does, so its periodic jobs wake it together.
func onBeat(pause time.Duration) time.Duration {
	now := time.Now()
	return now.Add(pause).Truncate(monitorInterval).Sub(now)
}

// Options are those of a mount or a watcher.
type Options struct {
	Guard []string         // the command line that runs fs.Guard
	Relay []string         // and the one that runs fs.Relay
	Echo  io.Writer        // gets a copy of the log
	Ready func(ops.Status) // called once the vault is served
	// AllowOther says whether a mount lets other users in. If it is nil, the last mount's choice holds.
	AllowOther *bool
	// RestartCommand returns the command line that takes this process's place if its state directory is deleted.
	RestartCommand func(project string) []string
	// Background says that a watcher has no terminal to be started from again, so `mount --all` is to do that.
	Background bool

	stranded chan<- error // if set, is told why the process could not restart
}

// Mount serves the project's notes as a mount, and syncs them, until it is unmounted or ctx ends.
// A second mount fails with an fs.ErrExist. Mount takes over the process: the working
// directory becomes the root, so as to pin nothing.
func Mount(ctx context.Context, c Client, o Options) (StopReport, error) {
	if err := fs.Available(); err != nil {
		return StopReport{}, err
	}
	h, err := c.acquire(ctx, RoleMount, o.Echo)
	if err != nil {
		return StopReport{}, err
	}
	if err := h.mountNotes(&o); err != nil {
		return StopReport{}, errors.Join(err, h.close())
	}
	defer h.markRunning(ctx, h.settings.SetMounted)()
	return h.stayMounted(ctx, h.start(o))
}

// mountNotes fills in what o leaves to the last mount's choice. A choice that is refused is not remembered.
func (h *holder) mountNotes(o *Options) (err error) {
	if o.AllowOther == nil {
		last, err := h.home.AllowOther(h.settings.ID)
		if err != nil {
			return err
		}
		o.AllowOther = &last
	}
	h.mount, err = fs.Mount(h.Vault, h.settings.Memory, fs.Options{Guard: o.Guard, Relay: o.Relay, AllowOther: *o.AllowOther, Log: h.log})
	if err == nil {
		h.remember(*o)
		h.warn("cannot mount the second path, so it is a symlink", h.mountSecond())
	}
	return err
}

func (h *holder) remember(o Options) {
	if o.AllowOther != nil {
		h.warn("cannot record --allow-other for the next mount", h.home.SetAllowOther(h.settings.ID, *o.AllowOther))
	}
}

// acquire takes the vault for good, waiting for commands to finish but not for another mount or watcher.
func (c Client) acquire(ctx context.Context, role Role, echo io.Writer) (*holder, error) {
	v, err := c.vault()
	if err != nil {
		return nil, err
	}
	if err := os.Chdir("/"); err != nil {
		return nil, err
	}
	wait := c.newWait(v)
	defer wait.end()
	for {
		h, err := c.tryAcquire(ctx, v, role, echo)
		if err == nil {
			h.warn("cannot record crashes", recordCrashes(v.State))
			return h, nil
		}
		if err := wait.beforeRetry(ctx, err); err != nil {
			return nil, err
		}
	}
}

func (c Client) tryAcquire(ctx context.Context, v *settings.Vault, role Role, echo io.Writer) (*holder, error) {
	other, err := askWithRetry(ctx, Identify, v.State, None{})
	switch {
	case errors.Is(err, errNobody):
		return hold(c.Home, v, role, echo)
	case err != nil:
		return nil, err
	case other.Role == RoleMount, other.Role == RoleDetached:
		return nil, takeOver(ctx, v, other)
	case other.Role == RoleWatch:
		return nil, errAlreadyWatched(other)
	}
	return nil, errBusy
}

// start serves the socket and runs the plugins' services until stop returns.
func (h *holder) start(o Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running gosync.WaitGroup
	h.Vault.Reload()
	status := h.Status()
	running.Go(func() { h.host.Run(ctx) })
	running.Go(func() { h.monitor(ctx, o) })
	h.serve()
	h.log.Info("started", "role", h.role.Load(), "dir", status.Dir, "pid", os.Getpid())
	o.Ready(status)
	return func() {
		cancel()
		running.Wait()
	}
}

// monitor follows a project that is moved while mounted, restarts if the state directory is
// deleted, and hands back memory after bursts.
func (h *holder) monitor(ctx context.Context, o Options) {
	var heap heapTrimmer
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(onBeat(monitorInterval)):
		}
		if h.mount != nil {
			h.warn("cannot follow the project", h.settings.Follow(h.dir()))
		}
		if h.stateLost() {
			h.remember(o) // the record went with the state directory
			err := h.restart(o)
			h.warn("cannot restart", err)
			if o.stranded != nil {
				o.stranded <- err
			}
			return
		}
		heap.trim()
	}
}

func (h *holder) warn(what string, err error) {
	if err != nil {
		h.log.Warn(what, "error", err)
	}
}
