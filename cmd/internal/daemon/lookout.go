package daemon

import (
	"context"
	gosync "sync"
	"sync/atomic"
	"time"

	"ohmem/cmd/internal/attention"
	"ohmem/sync"
)

const (
	// Looking takes about one part in lookShare of the time, as long as that leaves it within lookSeldom.
	lookShare, lookOften, lookSeldom = 1000, monitorInterval, 10 * time.Second
	// lookAgain is the pause while a burst of news may be going on.
	lookAgain = 750 * time.Millisecond
)

// A lookout keeps a holder's record of what waits for the user, and has the notify command told of it.
type lookout struct {
	h       *holder
	synced  atomic.Bool // a sync was asked for
	running gosync.WaitGroup

	mu      gosync.Mutex
	counts  attention.Counts
	told    attention.Told
	burst   attention.Burst
	trouble string // the last that was logged
}

func newLookout(h *holder) *lookout {
	return &lookout{h: h, counts: attention.ReadCounts(h.State), told: attention.ReadTold(h.State)}
}

// start looks from time to time, until the holder leaves.
func (l *lookout) start() {
	l.running.Go(func() {
		for pause := time.Duration(0); ; {
			select {
			case <-l.h.leaving.Done():
				return
			case <-time.After(pause):
				pause = l.look()
			}
		}
	})
}

// look tells of a burst that is over, and returns how long to wait for the next look.
func (l *lookout) look() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	began := time.Now()
	status := l.h.Vault.Status()
	pause := min(max(time.Since(began)*lookShare, lookOften), lookSeldom)
	if review := l.record(status); !l.wanted(review) {
		l.burst = attention.Burst{}
	} else if l.burst.Over(review, status.State) {
		l.tell(review)
	}
	if l.burst.Begun() {
		return lookAgain
	}
	return onBeat(pause)
}

// refresh follows a request, so that the next prompt shows what it did. A command's own is left to finish.
func (l *lookout) refresh() {
	if l.h.role.Load() != RoleCommand {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.record(l.h.Vault.Status())
	}
}

// finish takes the last look, once the holder is leaving. If the holder was a command that synced, it
// tells of any news, and returns a channel that is closed when the notify command has ended.
func (l *lookout) finish() (ended <-chan struct{}) {
	l.running.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	isCommand, status := l.h.role.Load() == RoleCommand, l.h.Vault.Status()
	if isCommand && attention.Count(status, l.counts).Held < l.counts.Held {
		// Some holds are found anew by each scan, and the request may have needed none.
		if l.h.Vault.Settle(context.Background()) != nil {
			return nil
		}
		status = l.h.Vault.Status()
	}
	if review := l.record(status); isCommand && l.synced.Load() && l.wanted(review) {
		return l.tell(review)
	}
	return nil
}

// record writes the counts and forgets what has ended. It writes nothing while nothing changes.
func (l *lookout) record(status sync.Status) attention.Review {
	if counts := attention.Count(status, l.counts); counts != l.counts && l.succeeded("cannot record what needs attention", counts.Write(l.h.State)) {
		l.counts = counts
	}
	review := l.told.Review(status)
	l.remember(review.Standing)
	return review
}

// remember holds for this process even on a full disk, where the user would otherwise be told at every look.
func (l *lookout) remember(told attention.Told) {
	if !told.Equal(l.told) {
		l.told = told
		l.succeeded("cannot record what notify was told", told.Write(l.h.State))
	}
}

// wanted reports whether there is news, and a command to tell.
func (l *lookout) wanted(review attention.Review) bool {
	if !review.HasNews() {
		return false
	}
	setting, err := l.h.home.NotifySetting()
	return l.succeeded(notifyFailed, err) && setting.Set
}

// tell remembers first, so that a command that runs ohmem cannot bring itself about again.
func (l *lookout) tell(review attention.Review) (ended <-chan struct{}) {
	l.burst = attention.Burst{}
	l.remember(review.All)
	ended, err := startMessenger(l.h.home, l.h.State, attention.Message(l.h.projectDir(), review.News))
	l.h.warn(notifyFailed, err)
	return ended
}

// succeeded logs a lasting failure once.
func (l *lookout) succeeded(what string, err error) bool {
	if err != nil && l.trouble != what {
		l.trouble = what
		l.h.warn(what, err)
	}
	return err == nil
}
