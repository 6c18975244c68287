package replica

import (
	"slices"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/settle"
)

const (
	shortPause   = settle.Tick
	commitWithin = 50 * time.Millisecond
	recheckTime  = time.Second
	relinkTime   = 15 * time.Second
	longPause    = time.Hour
)

// Wake signals that Tick has work sooner than it last said.
func (r *Replica) Wake() <-chan struct{} { return r.wake }

// Tick does what time has made due: it captures the saves that have settled, checks out what they
// affect, and commits. It returns how long the next call can wait, unless Wake signals.
func (r *Replica) Tick() (pause time.Duration, err error) {
	var due []*ledger.Record
	_ = r.locked(func() error {
		_ = r.ledger.Retry() // the flush below reports it
		r.captureDue()
		due = r.ledger.Due().Sorted()
		return nil
	})
	err = r.checkOut(due)
	r.announce()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.parts.Now().Sub(r.ledger.Since()).Abs() >= commitWithin {
		err = r.ledger.Flush()
		if err == nil {
			err = r.ledger.Scrub()
		}
	}
	pause = r.pause()
	r.resting = pause != shortPause
	return pause, err
}

// Settle is a Tick that leaves nothing uncommitted. It returns until when a command should wait, and
// call it again, in order to see every save that has finished; or the zero time.
func (r *Replica) Settle() (until time.Time, err error) {
	err = r.update(func() error {
		r.rechecked = time.Time{}
		r.captureDue()
		r.tree.CaptureDue() // if that left nothing unsettled, new notes no longer pass for copies of one that goes
		until = r.tree.Awaited()
		return nil
	})
	return until, err
}

// Scan looks for changes that nobody reported. Very recent changes and missing files are left for Tick,
// once they have settled.
func (r *Replica) Scan() error {
	var saves []settle.Save
	err := r.locked(func() (err error) {
		saves, err = r.tree.Scan("")
		return err
	})
	for batch := range slices.Chunk(saves, batchSize) {
		if err == nil {
			err = r.step(len(batch), func() error { r.tree.ApplyScanned(batch); return nil })
		}
	}
	return err
}

func (r *Replica) Unsure() bool { return get(r.core, r.tree.Unsure) }

func (r *Replica) LossesWait() time.Duration { return get(r.core, r.tree.LossesWait) }

func (r *Replica) captureDue() {
	now := r.parts.Now()
	defer r.renewPlaceholder()
	r.mount.CaptureDue()
	if now.Sub(r.rechecked).Abs() >= recheckTime {
		r.rechecked = now
		r.tree.Recheck()
	}
	if r.ledger.Home().Mounted && now.Sub(r.relinked).Abs() >= relinkTime {
		r.relinked = now
		r.tree.Relink()
	}
}

func (c *core) pause() time.Duration {
	l := c.ledger
	switch {
	case l.Broken() != nil:
		return longPause
	case !c.mount.Idle(), l.Trouble() == nil && (l.Due().Len() > 0 || !l.Since().IsZero() || len(c.news) > 0):
		return shortPause
	case l.Trouble() != nil, c.tree.Unsure(), len(c.tree.Unread()) > 0, l.Unscrubbed():
		return recheckTime
	case l.Linked().Len() > 0:
		return relinkTime
	}
	return longPause
}
