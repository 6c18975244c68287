package engine

import (
	"encoding/json"
	"os"
	"time"

	"github.com/google/renameio/v2"
)

const journalVersion = 1

// A journal is the Condition as stored. It informs people and spares requests, and no note depends on
// it, so one that cannot be read or written is done without.
type journal struct {
	Version int `json:"version"`
	Condition
	SignIn string `json:"sign_in,omitempty"` // the one that a halt came under
}

func readJournal(file string) journal {
	var j journal
	data, _ := os.ReadFile(file)
	if json.Unmarshal(data, &j) != nil || j.Version != journalVersion || transitions[j.State] == nil {
		return journal{Version: journalVersion, Condition: Condition{State: Idle}}
	}
	return j
}

// recover ends the work of a process that died at it.
func (e *Engine) recover() {
	switch e.journal.State {
	case Debouncing, Fetching, Committing, Pushing, Migrating:
		e.rest(Idle, nil, "")
	default:
	}
}

// record writes the journal if there is news in it, or its last sync is older than slack.
func (e *Engine) record(slack time.Duration) {
	j, was := e.journal, e.saved
	same := j.State == was.State && j.Cause == was.Cause && j.SignIn == was.SignIn && j.newest() == was.newest()
	if e.Journal == "" || same && j.LastSync.Sub(was.LastSync).Abs() <= slack {
		return
	}
	data, err := json.Marshal(j)
	if err == nil {
		err = renameio.WriteFile(e.Journal, data, 0o600)
	}
	if e.saved = j; err != nil {
		e.Log.Warn("cannot record the state of sync", "error", err)
	}
}

func (c Condition) newest() Transition {
	if len(c.Transitions) == 0 {
		return Transition{}
	}
	return c.Transitions[len(c.Transitions)-1]
}
