// Package engine syncs a replica with a store: the ten states, one round, and when to run one. It
// touches no note itself, and is given its clock, its randomness and its store.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/replica"
)

// Parts is everything that an engine touches. Its clock and ids are the replica's.
type Parts struct {
	Replica replica.Link
	Terms   func() Terms // as they are now
	SetPin  func(Pin) error
	Log     *slog.Logger

	Journal  string        // the file in which the state outlasts the process, if any
	Requests int           // how many may be in flight
	Recheck  time.Duration // how often the terms are read again during a round; 0 is never

	// Backoff waits for a random time of up to limit.
	Backoff func(ctx context.Context, limit time.Duration) error
}

// An Engine is safe for concurrent use, and runs one round at a time.
type Engine struct {
	Parts
	turn chan struct{} // held for a round or an import
	link *link         // belongs to whoever has the turn

	originSent *link // the last that recordOrigin used; likewise

	mu      sync.Mutex
	journal journal
	saved   journal // what the file has
	current *round

	used  atomic.Int64 // when the notes were last used, in Unix nanoseconds
	nudge chan struct{}
}

// New returns an engine in the state that its journal and terms call for. It makes no request.
func New(parts Parts) *Engine {
	e := &Engine{Parts: parts, turn: make(chan struct{}, 1), nudge: make(chan struct{}, 1)}
	e.saved = readJournal(parts.Journal)
	e.journal = e.saved
	e.recover()
	e.review()
	return e
}

// Close waits for the round in progress, if any, and lets go of the store.
func (e *Engine) Close() {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	e.hangUp()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.record(0)
}

// Condition says how sync stands under the present settings. It makes no request.
func (e *Engine) Condition() Condition {
	e.review()
	return e.snapshot()
}

// Reload applies changed settings. If they forbid the round in progress, it returns once that has
// stopped. Credentials that were refused are tried again at once, for they may have been renewed.
func (e *Engine) Reload() {
	if r := e.interrupt(); r != nil {
		<-r.done
	}
	e.mu.Lock()
	if e.journal.State == AuthRequired {
		e.journal.SignIn = ""
	}
	e.mu.Unlock()
	e.review()
	e.wake()
}

// interrupt cancels and returns the round in progress, if the terms no longer allow it.
func (e *Engine) interrupt() *round {
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.current; r != nil {
		if err := r.terms.overtakenBy(e.Terms()); err != nil {
			r.cancel(err)
			return r
		}
	}
	return nil
}

// review brings a state of rest into line with the terms, and returns them.
func (e *Engine) review() Terms {
	e.mu.Lock()
	defer e.mu.Unlock()
	terms := e.Terms()
	if e.Replica.SetAutoMerge(terms.AutoMerge); e.current == nil && e.journal.State != Migrating {
		e.conform(terms)
		e.record(time.Minute)
	}
	return terms
}

// conform may lift any halt, for the gate and the pin are checked afresh in every round.
func (e *Engine) conform(terms Terms) {
	switch err := terms.refusal(); {
	case err != nil:
		state, _ := outcome(err, false)
		e.rest(state, err, "")
	case e.journal.State == Disabled, e.journal.State.halted() && e.journal.SignIn != terms.SignIn:
		e.rest(Idle, nil, "")
	}
}

// rest ends in a state for a reason. A halt is lifted when the sign-in is no longer the one given.
func (e *Engine) rest(to State, why error, signIn string) {
	j, cause := &e.journal, ""
	if why != nil {
		cause = why.Error()
	}
	if cause != j.Cause && why != nil {
		e.Log.Warn("not syncing", "state", to, "cause", cause)
	}
	if err := j.move(to, cause, e.Replica.Now()); err != nil {
		e.rest(NeedsDecision, hint.With(errors.Join(why, err), "run `ohmem sync --resume`"), signIn)
		return
	}
	j.Cause, j.Hint, j.SignIn = cause, hint.Of(why), signIn
}

// enter moves on to a state of work.
func (e *Engine) enter(to State) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.journal.move(to, "", e.Replica.Now())
}

func (e *Engine) takeTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case e.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Migrate runs an import under the migration lock: no round starts until it has ended.
func (e *Engine) Migrate(ctx context.Context, migrate func() error) error {
	if err := e.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-e.turn }()
	e.mu.Lock()
	before := e.journal.State
	err := e.journal.move(Migrating, "", e.Replica.Now())
	e.mu.Unlock()
	if before == Debouncing {
		before = Idle
	}
	return errors.Join(err, migrate(), e.enter(before))
}
