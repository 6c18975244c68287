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

// An UnmountRequest says how a mount is to end.
type UnmountRequest struct {
	NoPush bool `json:"no_push"`
	Lazy   bool `json:"lazy"` // even if programs are inside, which are served until they leave
}

// ErrNotMounted is the failure of Unmount where no daemon serves a mount.
var ErrNotMounted = &ops.Failure{Kind: kindNotMounted, Message: "the notes are not mounted"}

const kindNotMounted ops.Kind = "not_mounted"

// An unmountCall hands a request to the goroutine that owns the mount.
type unmountCall struct {
	UnmountRequest
	answer func(StopReport, error)
}

var unmount = define("unmount", immediate|outlastsGate, func(ctx context.Context, h *holder, request UnmountRequest) (report StopReport, err error) {
	if h.role.Load() != RoleMount {
		return report, ErrNotMounted
	}
	answered := make(chan struct{})
	select {
	case h.unmounts <- unmountCall{request, func(r StopReport, e error) { report, err = r, e; close(answered) }}:
		<-answered
		return report, err
	case <-h.leaving.Done():
		return report, ErrNotMounted
	case <-ctx.Done():
		return report, ctx.Err()
	}
})

// Unmount ends the project's mount, and returns once its daemon will make no more requests.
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
	switch holder, err := askWithRetry(ctx, Identify, v.State, None{}); {
	case err != nil && !errors.Is(err, errNobody):
		return StopReport{}, err
	case holder.Role == RoleStopping:
		return StopReport{}, errBusy
	case holder.Role != RoleMount:
		return StopReport{}, notMounted(v)
	}
	report, err := unmount.ask(ctx, v.State, r)
	if errors.Is(err, errNobody) || err != nil && ops.Describe(err).Kind == kindNotMounted {
		err = errBusy // it began to stop meanwhile
	}
	return report, err
}

func notMounted(v *settings.Vault) error {
	if err := requirePlain(v.Memory); err != nil {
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

// linger serves the programs that are still inside, without syncing. If ctx ends first they are cut
// off as the process exits, and the vault, which the mount may yet call, stays open until then.
func (h *holder) linger(ctx context.Context, ended <-chan struct{}) error {
	select {
	case <-ended:
		return errors.Join(h.Vault.Settle(context.Background()), h.close())
	case <-ctx.Done():
		h.closeSocket()
		return nil
	}
}

// awaitUnmount returns once the mount is gone from its directory, with the call to answer.
func (h *holder) awaitUnmount(ctx context.Context, ended <-chan struct{}) unmountCall {
	nobody := unmountCall{answer: func(StopReport, error) {}}
	for {
		select {
		case call := <-h.unmounts:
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
