package engine

import (
	"fmt"
	"slices"
	"time"
)

// A State is one of the ten things that sync can be doing.
type State string

// The states. Package sync says what each means.
const (
	Idle               State = "idle"
	Debouncing         State = "debouncing"
	Committing         State = "committing"
	Fetching           State = "fetching"
	Pushing            State = "pushing"
	CommittedNotPushed State = "committed_not_pushed"
	Migrating          State = "paused_for_migration"
	AuthRequired       State = "auth_required"
	NeedsDecision      State = "manual_resolution_required"
	Disabled           State = "disabled"
)

// transitions lists where each state may lead. All lead to NeedsDecision, which is where a crash goes.
var transitions = map[State][]State{
	Idle:               {Debouncing, Fetching, Migrating, NeedsDecision, Disabled},
	Debouncing:         {Idle, Fetching, Migrating, NeedsDecision, Disabled},
	Fetching:           {Idle, Committing, CommittedNotPushed, AuthRequired, NeedsDecision, Disabled},
	Committing:         {Idle, Fetching, Pushing, CommittedNotPushed, AuthRequired, NeedsDecision, Disabled},
	Pushing:            {Idle, Fetching, CommittedNotPushed, AuthRequired, NeedsDecision, Disabled},
	CommittedNotPushed: {Fetching, Migrating, NeedsDecision, Disabled},
	Migrating:          {Idle, CommittedNotPushed, AuthRequired, NeedsDecision, Disabled},
	AuthRequired:       {Idle, Fetching, Migrating, NeedsDecision, Disabled},
	NeedsDecision:      {Idle, Fetching, Migrating, Disabled},
	Disabled:           {Idle, Migrating, NeedsDecision},
}

// halted reports whether a state probably needs the user. That is only a guess from one answer of the
// store's, so it decides what the user is told and how soon the next round comes, but never that none does.
func (s State) halted() bool { return s == AuthRequired || s == NeedsDecision }

const keptTransitions = 256

// A Transition is one change of state.
type Transition struct {
	Time  time.Time `json:"time"`
	From  State     `json:"from"`
	To    State     `json:"to"`
	Cause string    `json:"cause"`
}

// A Condition is the state, why it is so, and how it came to be.
type Condition struct {
	State       State        `json:"state"`
	Cause       string       `json:"cause"`
	Hint        string       `json:"hint"`
	LastSync    time.Time    `json:"last_sync,omitzero"`
	Transitions []Transition `json:"transitions"` // oldest first
}

// move changes the state, if the table allows it. To stay is always allowed.
func (c *Condition) move(to State, cause string, now time.Time) error {
	if to == c.State {
		return nil
	}
	if !slices.Contains(transitions[c.State], to) {
		return fmt.Errorf("sync cannot go from %s to %s", c.State, to)
	}
	kept := c.Transitions[max(0, len(c.Transitions)+1-keptTransitions):]
	c.Transitions, c.State = append(slices.Clip(kept), Transition{now.UTC(), c.State, to, cause}), to
	return nil
}
