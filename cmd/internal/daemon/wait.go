package daemon

import (
	"context"
	"errors"
	"time"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

const (
	// noticeableWait is when the user is told of waiting.
	noticeableWait = 3 * time.Second
	// lockTimeout is how long a process may have the lock and no socket: it is opening the cache.
	lockTimeout = time.Minute
	// mountTimeout is how long a mount may have no socket: it is dying, or about to restart.
	mountTimeout = 3 * monitorInterval
	// maxDrops is how often a request may be cut off before it is taken for the cause.
	maxDrops = 100
)

// A wait paces the attempts to reach a vault, and knows which failures will pass.
type wait struct {
	vault    *settings.Vault
	notice   *time.Timer
	noticeAt time.Time
	pause    time.Duration
	silent   time.Time // since when nobody has answered
	drops    int
}

func (c Client) newWait(v *settings.Vault) *wait {
	notice := time.AfterFunc(noticeableWait, func() {
		if c.Waiting != nil {
			c.Waiting()
		}
	})
	return &wait{vault: v, notice: notice, noticeAt: time.Now().Add(noticeableWait), pause: 2 * time.Millisecond, silent: time.Now()}
}

func (w *wait) end() { w.notice.Stop() }

// suspend keeps this process's own work from being told as another's, until resume.
func (w *wait) suspend() (resume func()) {
	if !w.notice.Stop() {
		return func() {}
	}
	return func() { w.notice.Reset(time.Until(w.noticeAt)) }
}

// beforeRetry pauses if another attempt may get past err, and otherwise returns the error to give.
func (w *wait) beforeRetry(ctx context.Context, err error) error {
	if err := w.giveUp(err); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(w.pause):
		w.pause = min(w.pause*3/2, 50*time.Millisecond)
		return nil
	}
}

func (w *wait) giveUp(err error) error {
	switch {
	case errors.Is(err, errBusy):
		w.silent = time.Now()
	case errors.Is(err, errDropped) && w.drops < maxDrops:
		w.drops++
	case errors.Is(err, sync.ErrLocked):
		if time.Since(w.silent) > lockTimeout {
			return peer{state: w.vault.State}.silence(lockTimeout)
		}
	case errors.Is(err, errMounted):
		if time.Since(w.silent) > mountTimeout {
			return hint.With(err, "if it has another OHARNESS_HOME or user, or is outside this container, run this there; otherwise run `fusermount3 -u %s`", w.vault.Memory)
		}
	default:
		return err
	}
	return nil
}
