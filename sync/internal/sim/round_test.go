package sim

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"time"

	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/store"
)

// A round is a use of the store that the script can pause at any request. Only one thing runs at a time.
type round struct {
	resume   func() (struct{}, bool)
	yield    func(struct{}) bool
	budget   int             // pauses to pass before stopping at one; 0 passes all
	ctx      context.Context // of the request that it is paused at
	resuming bool
	err      error
	then     func() // if it succeeds
}

func (p *process) pause(ctx context.Context) {
	if r := p.round; r.budget > 0 {
		if r.budget--; r.budget == 0 {
			r.ctx = ctx
			r.yield(struct{}{})
		}
	}
}

// ready ends the round in progress and records the saves, as a command does before it uses the store.
func (m *machine) ready() (calm, running bool) {
	m.proceed(0)
	m.reap()
	if calm = m.settle(); !m.p.dead {
		m.clock = m.clock.Add(m.p.replica.LossesWait())
	}
	return calm, !m.p.dead
}

func (m *machine) begin(pauses int, work func(context.Context) error, then func()) {
	r := &round{then: then}
	m.p.round = r
	if pauses == 0 { // which needs no coroutine
		r.resume = func() (struct{}, bool) {
			r.err = work(context.Background())
			return struct{}{}, false
		}
	} else {
		r.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
			r.yield = yield
			r.err = work(context.Background())
		})
	}
	m.proceed(pauses)
}

// proceed runs the round in progress up to its nth pause from here, or with 0 to its end.
func (m *machine) proceed(pauses int) {
	if m.p == nil || m.p.round == nil {
		return
	}
	m.p.round.budget = pauses
	if _, paused := m.p.round.resume(); !paused {
		m.endRound()
	}
}

func (m *machine) endRound() {
	r := m.p.round
	m.p.round, m.cutOff = nil, false
	// A store that is restored during a push can lose a segment and take the swap. The user follows the hint.
	if m.rollbacks > 0 && errors.Is(r.err, manifest.ErrInvalid) && errors.Is(r.err, store.ErrNotFound) {
		m.bucket = bucket{objects: m.bucket.objects}
		m.rollbacks++
	} else if !m.expected(r.err) && m.succeeded(r.err) {
		r.then()
	}
}

func (m *machine) expected(err error) bool {
	for _, kind := range []error{store.ErrUnreachable, engine.ErrOff, engine.ErrReadOnly, fs.ErrNotExist, fs.ErrInvalid} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return m.settings.elsewhere && errors.Is(err, engine.ErrDecision) || m.rollbacks > 0 && errors.Is(err, store.ErrRewritten)
}

// change alters the settings as a command does, which returns once a round that they forbid has stopped.
func (m *machine) change(to settings) {
	if m.settings = to; m.p == nil {
		return
	}
	r := m.p.round
	if r == nil {
		m.p.engine.Reload()
		return
	}
	reloaded := make(chan struct{})
	go func() {
		defer close(reloaded)
		m.p.engine.Reload()
	}()
	select {
	case <-reloaded:
	case <-r.ctx.Done():
		r.budget = 0
		r.resume()
		<-reloaded
		m.p.round, m.cutOff = nil, false
	}
}

func (m *machine) sync(s step) {
	calm, running := m.ready()
	if !running {
		return
	}
	o := engine.Options{PullOnly: s.how == pullOnly, PushOnly: s.how == pushOnly, Resume: s.verb == "resume"}
	carried, known, rollbacks := m.bucket.carried, m.known, m.rollbacks
	pushes := calm && !o.PullOnly && !m.settings.readOnly
	m.begin(s.n, func(ctx context.Context) error {
		m.p.round.resuming = o.Resume
		_, err := m.p.engine.Sync(ctx, o)
		return err
	}, func() {
		status := m.p.replica.Summary()
		if m.rollbacks != rollbacks || len(status.Held) > 0 || m.p.replica.Link().Position().Resuming {
			return
		}
		if pushes && m.known == known && status.Pending == 0 {
			m.bucket.carried |= known
		}
		if !o.PushOnly {
			m.synced(carried)
		}
	})
}

func (m *machine) gc(s step) {
	m.collected = true
	if _, running := m.ready(); running {
		before := m.now().Add(time.Duration(s.n%2) * 7 * 24 * time.Hour)
		m.begin(s.n, func(ctx context.Context) error {
			_, err := m.p.engine.GC(ctx, before, false)
			return err
		}, func() {
			_, err := m.p.replica.Collect(before, false)
			m.succeeded(err)
		})
	}
}

func (m *machine) forget(s step) {
	m.forgot = true
	if _, running := m.ready(); running {
		m.begin(s.n, func(ctx context.Context) error {
			_, err := m.p.engine.Forget(ctx, s.note, "forget")
			return err
		}, func() {})
	}
}
