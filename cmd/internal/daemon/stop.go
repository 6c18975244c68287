package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// lastPushLimit bounds the push that a mount or watcher makes as it ends.
const lastPushLimit = 10 * time.Second

// A StopReport says how a mount or a watcher left the vault.
type StopReport struct {
	Pushed      []sync.Change `json:"pushed"`
	PushError   *ops.Failure  `json:"push_error,omitzero"`   // why the last push failed
	RecordError *ops.Failure  `json:"record_error,omitzero"` // why the last saves may be in the plain files alone
	Lingering   bool          `json:"lingering"`             // programs are still inside
	Status      ops.Status    `json:"status"`
	Watcher     bool          `json:"-"` // what [Unmount] ended was a watcher
}

// lastPush captures the last saves and, if push and the vault would push by itself, publishes them.
func (h *holder) lastPush(push bool) StopReport {
	ctx, cancel := context.WithTimeoutCause(context.Background(), lastPushLimit, tooSlow{})
	defer cancel()
	var r StopReport
	err := h.Vault.Settle(ctx)
	if err == nil && push && h.wouldPush() {
		var report sync.Report
		report, err = h.Vault.Sync(ctx, sync.SyncOptions{PushOnly: true})
		r.Pushed = report.Pushed
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = tooSlow{}
	}
	if err != nil {
		r.PushError = ops.Describe(err)
	}
	r.Status = h.Status()
	h.log.Info("stopped", "pushed", len(r.Pushed), "pending", r.Status.Pending, "error", err)
	return r
}

// tooSlow is the deadline of the last push, in words that the vault's status can keep.
type tooSlow struct{}

func (tooSlow) Error() string {
	return fmt.Sprint("the last push did not finish within ", lastPushLimit)
}

func (tooSlow) Is(target error) bool { return target == context.DeadlineExceeded }

// releaseVault lets go of the vault. A cache that is full or damaged does not fail the ending, which has
// happened all the same: whoever opens the vault next finds the saves in the plain files.
func (h *holder) releaseVault(r StopReport) StopReport {
	if err := h.release(); err != nil {
		h.warn("cannot record the last saves", err)
		r.RecordError = ops.Describe(err)
	}
	return r
}

func (h *holder) wouldPush() bool {
	s, err := h.settings.Settings()
	status := h.Vault.Status()
	return err == nil && s.Blocked == nil && !s.Remote.ReadOnly && !s.ManualPush && status.Pending > 0 && !ops.Halted(status.State)
}
