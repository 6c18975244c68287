package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"ohmem/sync/internal/store"
)

// A link is an open store. It is kept from one round to the next while all goes well.
type link struct {
	store.Store
	signIn, key string
}

// A purpose says what a round means for the state.
type purpose int

const (
	asked  purpose = iota // by the user
	polled                // by the timer
	aside                 // only to read bodies, which says nothing of how sync stands
)

// run gives work the store, if the terms allow, and ends in the state that the result calls for.
func (e *Engine) run(caller context.Context, r *round, work func(context.Context) error) error {
	if err := e.takeTurn(caller); err != nil {
		return err
	}
	defer func() { <-e.turn }()
	ctx, cancel := context.WithCancelCause(caller)
	defer cancel(nil)
	r.Engine, r.cancel, r.done = e, cancel, make(chan struct{})
	defer close(r.done)

	before, err := e.begin(r)
	if err != nil {
		return err
	}
	defer e.watchTerms(r)()
	if err = r.perform(ctx, work); err != nil {
		if err = cmp.Or(context.Cause(ctx), err); caller.Err() != nil {
			err = calledOff{err}
		}
		e.hangUp() // which drops whatever the store was keeping for the next swap
	}
	return e.end(r, before, err)
}

func (e *Engine) begin(r *round) (before Condition, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r.terms = e.Terms()
	e.Replica.SetAutoMerge(r.terms.AutoMerge)
	e.Replica.SetAnonymous(r.terms.Anonymous)
	e.conform(r.terms)
	err = r.terms.refusal()
	if err == nil && r.PushOnly && r.terms.ReadOnly {
		err = errReadOnly
	}
	if err != nil {
		e.record(time.Minute)
		return before, err
	}
	e.current = r
	return e.journal.Condition, nil
}

func (r *round) perform(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			r.Log.Error("sync crashed", "cause", crash, "stack", string(debug.Stack()))
			err = fmt.Errorf("the loop crashed: %v", crash)
		}
	}()
	if r.purpose != aside {
		if err := r.enter(Fetching); err != nil {
			return err
		}
	}
	if err := r.connect(ctx); err != nil {
		return err
	}
	return work(ctx)
}

func (e *Engine) end(r *round, before Condition, failure error) error {
	state, err := outcome(failure, !r.terms.ReadOnly && !r.terms.ManualPush && e.Replica.Pending())
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.record(time.Minute)
	if e.current = nil; r.purpose == aside {
		return failure
	}
	why := err
	if state == Idle && errors.As(err, new(calledOff)) {
		why = nil // nothing was left undone
	}
	if e.rest(state, why, r.terms.SignIn); err == nil && !r.DryRun {
		e.journal.LastSync = e.Replica.Now().UTC()
	}
	if r.purpose == polled {
		r.omitIfQuiet(before)
	}
	return err
}

// omitIfQuiet forgets the transitions of work that found nothing. A poll a second would soon push
// everything worth knowing out of the ring. The caller holds the mutex.
func (r *round) omitIfQuiet(before Condition) {
	if j := &r.journal; !r.eventful && j.State == before.State && j.Cause == before.Cause {
		j.Transitions = before.Transitions
	}
}

// watchTerms stops a round that the settings come to forbid, even if nobody calls Reload.
func (e *Engine) watchTerms(r *round) (stop func()) {
	if e.Recheck == 0 {
		return func() {}
	}
	ticker := time.NewTicker(e.Recheck)
	go func() {
		for {
			select {
			case <-r.done:
				return
			case <-ticker.C:
				e.interrupt()
			}
		}
	}()
	return ticker.Stop
}

func (r *round) connect(ctx context.Context) (err error) {
	if r.link != nil && r.link.signIn == r.terms.SignIn && r.terms.Pin != (Pin{}) {
		return nil
	}
	r.hangUp()
	s, key, err := r.terms.Connect(ctx)
	if err != nil {
		return err
	}
	r.link = &link{s, r.terms.SignIn, key}
	r.destination, err = r.terms.Admit(ctx, s, key)
	return err
}

// admit reads the settings again, and asks the store where it leads, before anything is written.
func (r *round) admit(ctx context.Context) error {
	now := r.Terms()
	if err := cmp.Or(context.Cause(ctx), r.terms.overtakenBy(now)); err != nil {
		return err
	}
	// Rule: Nothing is sent from a read-only vault.
	if now.ReadOnly {
		return errReadOnly
	}
	_, err := now.Admit(ctx, r.link, r.link.key)
	return err
}

func (e *Engine) hangUp() {
	if e.link != nil {
		_ = e.link.Close() // nothing is waiting on it
		e.link = nil
	}
}
