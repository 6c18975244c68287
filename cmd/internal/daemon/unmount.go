package daemon

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
)

// mountExitTimeout is how long a mount that is gone from its directory gets to end by itself.
const mountExitTimeout = time.Second

// An UnmountRequest says how a mount or a watcher is to end.
type UnmountRequest struct {
	NoPush bool `json:"no_push"`
	Lazy   bool `json:"lazy"` // even if programs are inside, which are served until they leave
}

// ErrNotMounted is the failure of Unmount where there is neither a mount nor a watcher.
var ErrNotMounted = &ops.Failure{Kind: kindNotMounted, Message: "the notes are not mounted"}

const kindNotMounted ops.Kind = "not_mounted"

// An unmountCall hands a request to the goroutine that owns the mount or the watcher.
type unmountCall struct {
	UnmountRequest
	forNextMount bool // end nothing that is still mounted here, but give up the vault
	answer       func(StopReport, error)
}

var unmount = define("unmount", immediate|outlastsGate, func(ctx context.Context, h *holder, request UnmountRequest) (StopReport, error) {
	if !h.role.Load().(Role).syncs() {
		return StopReport{}, ErrNotMounted
	}
	return h.callMount(ctx, unmountCall{UnmountRequest: request})
})

func (h *holder) callMount(ctx context.Context, call unmountCall) (report StopReport, err error) {
	answered := make(chan struct{})
	call.answer = func(r StopReport, e error) { report, err = r, e; close(answered) }
	select {
	case h.unmounts <- call:
		<-answered
		return report, err
	case <-h.leaving.Done():
		return report, ErrNotMounted
	case <-ctx.Done():
		return report, ctx.Err()
	}
}

// Unmount ends the project's mount or watcher, and returns once its daemon will make no more requests.
// A dead mount is cleared, and then reported as ErrNotMounted.
func Unmount(ctx context.Context, c Client, r UnmountRequest) (StopReport, error) {
	v, err := c.vault()
	if err != nil {
		return StopReport{}, err
	}
	wait := c.newWait(v)
	wait.end() // a last push is worth no notice
	for {
		report, err := tryUnmount(ctx, v, r)
		if err == nil {
			return report, nil
		}
		if err := wait.beforeRetry(ctx, err); err != nil {
			return StopReport{}, err
		}
	}
}

func tryUnmount(ctx context.Context, v *settings.Vault, r UnmountRequest) (StopReport, error) {
	holder, err := askWithRetry(ctx, Identify, v.State, None{})
	switch {
	case err != nil && !errors.Is(err, errNobody):
		return StopReport{}, err
	case holder.Role == RoleStopping:
		return StopReport{}, errBusy
	case !holder.Role.syncs():
		return StopReport{}, notMounted(v)
	}
	report, err := UnmountAt(ctx, v.State, r)
	if errors.Is(err, ErrNotMounted) {
		return report, whyNotEnded(ctx, v, holder)
	}
	report.Watcher = holder.Role == RoleWatch
	return report, err
}

func notMounted(v *settings.Vault) error {
	if err := requirePlain(v.Memory); err != nil {
		return err
	}
	// One that still answers is being removed by its relay.
	if err := requirePlain(v.SecondPath().MountPoint()); err != nil && !errors.Is(err, errMounted) {
		return err
	}
	return cmp.Or[error](v.SetMounted(false), ErrNotMounted)
}

// stayMounted returns when the mount has ended: on request, when ctx ends, or from outside.
func (h *holder) stayMounted(ctx context.Context, stopServices func()) (StopReport, error) {
	ended := make(chan struct{})
	go func() {
		h.mount.Wait()
		close(ended)
	}()
	call := h.awaitUnmount(ctx, ended)
	h.role.Store(RoleStopping)
	stopServices()
	lingering := false
	select {
	case <-ended:
	case <-time.After(mountExitTimeout):
		lingering = true
	}
	report := h.lastPush(!call.NoPush)
	if !lingering {
		defer h.drain()
		report = h.releaseVault(report)
		call.answer(report, nil)
		return report, nil
	}
	h.role.Store(RoleDetached)
	answer := report
	answer.Lingering = true
	call.answer(answer, nil)
	return report, h.linger(ctx, ended)
}

// linger serves the programs that are still inside and any copies of the mount, without syncing. It gives
// up the vault when the next mount wants it, and they can then only read. If ctx ends they are cut off.
func (h *holder) linger(ctx context.Context, ended <-chan struct{}) error {
	err := errors.Join(h.awaitRelease(ctx, ended), h.Vault.Settle(context.Background()), h.close())
	select {
	case <-ended:
	case <-ctx.Done():
	}
	return err
}

// awaitRelease returns once the mount has stopped using the vault.
func (h *holder) awaitRelease(ctx context.Context, ended <-chan struct{}) error {
	for {
		select {
		case <-ended:
			return nil
		case <-ctx.Done():
			return h.mount.ReleaseVault(true)
		case call := <-h.unmounts:
			if !call.forNextMount {
				call.answer(StopReport{}, ErrNotMounted)
				continue
			}
			if err := h.mount.ReleaseVault(false); err != nil {
				call.answer(StopReport{}, errStillServing(h.identity(), err))
				continue
			}
			h.role.Store(RoleStopping)
			h.log.Info("gave way to a new mount; copies of this one are now read-only")
			call.answer(StopReport{}, nil)
			return nil
		}
	}
}

// awaitUnmount returns once the mount is gone from its directory, with the call to answer.
func (h *holder) awaitUnmount(ctx context.Context, ended <-chan struct{}) unmountCall {
	nobody := unmountCall{answer: func(StopReport, error) {}}
	for {
		select {
		case call := <-h.unmounts:
			if call.forNextMount {
				if _, mounted := h.mount.Dir(); mounted {
					call.answer(StopReport{}, errAlreadyMounted(h.identity()))
					continue
				}
				call.answer(StopReport{}, nil) // it was unmounted from outside, and a copy has kept it going
				return nobody
			}
			if err := h.mount.Unmount(call.Lazy); err != nil {
				call.answer(StopReport{}, err)
				continue
			}
			h.warn("cannot record the unmount for `mount --all`", h.settings.SetMounted(false))
			return call
		case <-ctx.Done():
			if h.mount.Unmount(false) != nil {
				h.warn("cannot unmount", h.mount.Unmount(true))
			}
			return nobody
		case <-ended:
			return nobody
		}
	}
}
