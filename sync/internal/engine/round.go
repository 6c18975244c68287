package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

const (
	// Enough for dozens of machines at once on a store that takes one write a second.
	maxRaces     = 600
	maxLostSwaps = 3 // in a row
	firstBackoff = 40 * time.Millisecond
	maxBackoff   = 2 * time.Second
)

// Options say what a sync does. Package sync says what each means.
type Options struct {
	DryRun, PullOnly, PushOnly, Resume bool
	Progress                           func(stage State, done, total int)
}

// A Report says what a sync did, or would do.
type Report struct {
	Pulled, Pushed, Republished Changes
	Created, Joined             bool
}

// Changes says for each note that changed whether it ended up deleted.
type Changes map[string]bool

func (c *Changes) add(rev note.Revision) {
	if rev.Kind != note.Purge {
		c.set(rev.Path, rev.Deleted())
	}
}

func (c *Changes) set(path string, deleted bool) {
	if *c == nil {
		*c = Changes{}
	}
	(*c)[path] = deleted
}

// A round is one use of the store: usually one attempt at an exchange, or more if swaps are lost.
type round struct {
	*Engine
	Options
	Report
	purpose     purpose
	terms       Terms
	destination Pin // for the first sync to pin
	cancel      context.CancelCauseFunc
	done        chan struct{}
	eventful    bool

	tag      store.ETag         // of the manifest as last read or written
	log      *manifest.Manifest // that manifest, unless it is only in the cache so far
	lost     []ledger.Entry     // what a resumed log lacks
	resent   *Findings
	uploaded map[note.ID]bool
	sent     map[note.Hash]sending // by the hash of the entry

	lane      lane
	parked    []ledger.Entry // composed, and waiting for a body in the lane
	reporting sync.Mutex     // held while Progress is called
}

// A composer returns what to append to the log as it stands, and whether to swap even if that is nothing.
type composer func(context.Context) (entries []ledger.Entry, anyway bool, err error)

// Sync runs one round.
func (e *Engine) Sync(ctx context.Context, o Options) (Report, error) {
	e.Replica.TryAgain()
	r := &round{Options: o}
	err := e.run(ctx, r, r.sync)
	return r.Report, err
}

func (r *round) sync(ctx context.Context) error {
	switch {
	case r.DryRun:
		return r.rehearse(ctx)
	case r.Resume && r.pushes():
		return r.resume(ctx)
	}
	err := r.overtake(ctx)
	// A merge with a large note that has just arrived is left to the next round, and a command has none.
	if err == nil && r.purpose == asked && r.lane.full && r.pushes() && r.Replica.Pending() {
		err = r.overtake(ctx)
	}
	return err
}

func (r *round) pushes() bool {
	// Rule: Nothing is sent from a read-only vault.
	if r.terms.ReadOnly {
		return false
	}
	return !r.PullOnly
}

// drafts composes an ordinary push. The first one creates the project, be it empty.
func (r *round) drafts(context.Context) ([]ledger.Entry, bool, error) {
	if !r.Replica.Pending() {
		return nil, r.tag == "", nil
	}
	if err := r.enter(Committing); err != nil {
		return nil, false, err
	}
	out, err := r.Replica.Outgoing()
	return out, r.tag == "", err
}

// exchange takes in the log and, given a composer, adds to it. A swap is never simply repeated: after a
// lost race or a lost reply it all starts again from the read, which shows whether the entries landed.
func (r *round) exchange(ctx context.Context, compose composer) error {
	if err := r.enter(Fetching); err != nil {
		return err
	}
	for races, silences := 0, 0; ; {
		// A machine that keeps losing has to be quick, and leaves the bodies for afterwards.
		hurried := races >= 2
		err := r.attempt(ctx, compose, !r.PushOnly && !hurried)
		switch {
		case err == nil && hurried && !r.PushOnly:
			return r.pull(ctx)
		case errors.Is(err, store.ErrRace) && races < maxRaces:
			races, silences = races+1, 0
		case errors.Is(err, store.ErrRace):
			return hint.With(fmt.Errorf("gave up after %d tries: %w", races, err), "the notes are safe here; sync again")
		case errors.As(err, new(unanswered)) && silences < maxLostSwaps:
			silences++
		default:
			return err
		}
		if err := errors.Join(r.enter(Fetching), r.Backoff(ctx, min(firstBackoff<<min(races+silences, 10), maxBackoff))); err != nil {
			return err
		}
	}
}

func (r *round) attempt(ctx context.Context, compose composer, pull bool) error {
	if err := r.catchUp(ctx, compose != nil); err != nil {
		return err
	}
	if pull {
		if err := r.pull(ctx); err != nil {
			return err
		}
	}
	if compose == nil {
		return nil
	}
	entries, anyway, err := compose(ctx)
	if err != nil || !anyway && len(entries)+len(r.lost) == 0 {
		return err
	}
	return r.push(ctx, entries, anyway)
}
