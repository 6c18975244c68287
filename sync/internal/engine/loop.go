package engine

import (
	"context"
	"time"
)

// reviewEvery is how soon a loop that may not sync notices settings that were changed without Reload.
const reviewEvery = 5 * time.Second

// Touch says that the notes are in use, so that changes to them are worth asking for often.
func (e *Engine) Touch() {
	now := time.Now().UnixNano()
	if time.Duration(now-e.used.Swap(now)) > inUseFor {
		e.wake()
	}
}

func (e *Engine) wake() {
	select {
	case e.nudge <- struct{}{}:
	default:
	}
}

// Run syncs until ctx ends: at once, shortly after saves, when the store tells of a swap, and otherwise
// as often as use calls for.
func (e *Engine) Run(ctx context.Context) {
	defer e.debounce(false)
	e.Touch()
	var p pace
	var h halt
	var w watcher
	defer w.stop()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		saved := e.Replica.Saved()
		if p.refused { // a save changes nothing then, and is no reason to read the settings again
			saved = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-saved:
			e.saveHeard(&p)
		case <-w.swapped():
			p.swapped = true
		case <-e.nudge:
		case <-timer.C:
		}
		// The signal of a push's own swap comes together with that of a save made during the push.
		// The save must be heard first, or it would be pushed without its quiet time.
		select {
		case <-e.Replica.Saved():
			e.saveHeard(&p)
		default:
		}
		timer.Reset(e.step(ctx, &p, &h, &w))
	}
}

func (e *Engine) saveHeard(p *pace) {
	e.Touch()
	p.saved(time.Now())
}

// step runs a round if one is due, and returns how long to wait for the next.
func (e *Engine) step(ctx context.Context, p *pace, h *halt, w *watcher) time.Duration {
	now := time.Now()
	if wait := p.due(time.Unix(0, e.used.Load())).Sub(now); wait > 0 && p.lastSave.Sub(p.firstSave) > 0 {
		return wait // in the middle of a burst, which is no time to read the settings again for each save
	}
	terms := e.review()
	w.obey(terms)
	p.refused = false
	switch {
	case terms.refusal() != nil:
		*p, *h = pace{refused: true}, halt{}
		return reviewEvery
	case e.snapshot().State.halted():
		*p = pace{}
		if wait := h.wait(now); wait > 0 {
			return min(wait, reviewEvery)
		}
	default:
		*h = halt{}
	}
	p.tempo = tempoOf(terms)
	pushes := !terms.ReadOnly && !terms.ManualPush
	waiting := pushes && e.Replica.Pending()
	if e.debounce(waiting); !waiting {
		p.firstSave, p.lastSave = time.Time{}, time.Time{}
	} else if !p.lastRound.IsZero() && !p.firstSave.IsZero() && e.Replica.Unsettled() {
		p.saved(now) // the other half of a move, or the rest of a wipe, is yet to be captured
	}
	if wait := p.due(time.Unix(0, e.used.Load())).Sub(now); wait > 0 {
		return wait
	}
	// A save that comes during a poll gets its own debounce.
	r := &round{purpose: polled, Options: Options{PullOnly: !waiting && (!pushes || terms.Pin != Pin{} && !e.Replica.Position().Resuming)}}
	err := e.run(ctx, r, r.sync)
	if p.ran(now, waiting, err != nil); err != nil {
		p.lastRound = time.Now()
	} else {
		w.renew(r.terms)
	}
	if len(r.Pulled)+len(r.Pushed) > 0 {
		e.Log.Info("synced", "pulled", len(r.Pulled), "pushed", len(r.Pushed))
		e.Touch()
	}
	return time.Until(p.due(time.Unix(0, e.used.Load())))
}

func (e *Engine) snapshot() Condition {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.journal.Condition
}

// debounce shows whether saves are waiting for the timer.
func (e *Engine) debounce(waiting bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch j := &e.journal; {
	case e.current != nil:
	case waiting && j.State == Idle:
		_ = j.move(Debouncing, "", e.Replica.Now()) // both are in the table
	case !waiting && j.State == Debouncing:
		_ = j.move(Idle, "", e.Replica.Now())
	}
}
