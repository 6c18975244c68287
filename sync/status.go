package sync

import (
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/replica"
)

// A State is what sync is doing.
type State string

// The ten states.
const (
	Idle               = State(engine.Idle)               // there is nothing to do
	Debouncing         = State(engine.Debouncing)         // saves are waiting for the timer
	Committing         = State(engine.Committing)         // choosing the heads to publish
	Fetching           = State(engine.Fetching)           // reading from the store
	Pushing            = State(engine.Pushing)            // writing to the store
	CommittedNotPushed = State(engine.CommittedNotPushed) // work is safe here, and its push will be tried again
	Migrating          = State(engine.Migrating)          // an import holds the migration lock
	AuthRequired       = State(engine.AuthRequired)       // the credentials were refused, and are tried again at growing intervals
	NeedsDecision      = State(engine.NeedsDecision)      // the gate, the pin or an unknown failure has stopped sync
	Disabled           = State(engine.Disabled)           // signed out or switched off
)

// A Transition is one change of state.
type Transition struct {
	Time  time.Time `json:"time"`
	From  State     `json:"from"`
	To    State     `json:"to"`
	Cause string    `json:"cause"`
}

// Dropped are lines that another machine or agent session had just added to a note, and that a save made
// here left out, perhaps without its writer having seen them. [Vault.Resolve] puts them back with
// [MergeBoth], and accepts the loss with [KeepMine].
type Dropped struct {
	Path     string     `json:"path"`
	Revision RevisionID `json:"revision"` // the last save that dropped any
	Lines    []string   `json:"lines"`
}

// Status says where a vault stands.
type Status struct {
	State    State     `json:"state"`
	Cause    string    `json:"cause"` // why sync has stopped or is failing
	Hint     string    `json:"hint"`  // what to do about that
	LastSync time.Time `json:"last_sync,omitzero"`

	Notes     int       `json:"notes"`
	Pending   int       `json:"pending"` // notes that wait to be published, and are not held
	Conflicts []string  `json:"conflicts"`
	Held      []Held    `json:"held"`
	Dropped   []Dropped `json:"dropped"`
	Strays    []string  `json:"strays"` // the user's own files that are named like siblings, and so stay local

	DeletedByOthers []Wipe `json:"deleted_by_others"` // oldest first

	Transitions []Transition `json:"transitions"` // the last 256, oldest first
}

// Status makes no request. Its lists are never nil.
func (v *Vault) Status() Status {
	c, notes := v.engine.Condition(), v.replica.Summary()
	if notes.Trouble != nil {
		c.Cause, c.Hint = "saves are in the plain files, but cannot be recorded: "+notes.Trouble.Error(), hint.Of(notes.Trouble)
	}
	return Status{
		State: State(c.State), Cause: c.Cause, Hint: c.Hint, LastSync: c.LastSync,
		Notes: notes.Notes, Pending: notes.Pending, Conflicts: notes.Conflicts, Held: convert(notes.Held, heldOf), Strays: notes.Strays,
		Dropped:         convert(notes.Dropped, func(d replica.Dropped) Dropped { return Dropped{d.Path, RevisionID(d.Revision.String()), d.Lines} }),
		DeletedByOthers: convert(notes.Wipes, wipeOf),
		Transitions: convert(c.Transitions, func(t engine.Transition) Transition {
			return Transition{t.Time, State(t.From), State(t.To), t.Cause}
		}),
	}
}
