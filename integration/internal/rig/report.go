package rig

import (
	"encoding/json"
	"fmt"
	"time"
)

// Status is what `ohmem status --json` prints.
type Status struct {
	Mounted, Off          bool
	State, Cause, Hint    string
	Project, Remote, User string
	Notes, Pending        int
	Conflicts, Strays     []string
	Held                  []struct{ Path, Reason, Detail, Hint string }
	Dropped               []Dropped
}

// Dropped is a row of the list of dropped lines.
type Dropped struct {
	Path, Revision string
	Lines          []string
}

// A Revision is an element of what `ohmem log --json` prints.
type Revision struct {
	ID, Path, Kind, Machine, Program      string
	Parents                               []string
	Size                                  int64
	Time                                  time.Time
	Deleted, Head, Draft, Conflict, Local bool
	DroppedLines                          bool   `json:"dropped_lines"`
	MovedTo                               string `json:"moved_to"`
	MovedFrom                             string `json:"moved_from"`
}

// Status asks for the vault's status.
func (m *Machine) Status() (s Status) {
	m.t.Helper()
	Check(m.t, json.Unmarshal([]byte(m.Must("status", "--json")), &s))
	return s
}

// AwaitStatus waits for a status that suits, and returns it.
func (m *Machine) AwaitStatus(suits func(Status) bool) (s Status) {
	m.t.Helper()
	Eventually(m.t, func() error {
		if s = m.Status(); !suits(s) {
			return fmt.Errorf("%s's status is %+v", m.Name, s)
		}
		return nil
	})
	return s
}

// Log returns the revisions of a note, or with none given of the whole vault, newest first.
func (m *Machine) Log(note ...string) (log []Revision) {
	m.t.Helper()
	Check(m.t, json.Unmarshal([]byte(m.Must(append([]string{"log", "--json"}, note...)...)), &log))
	return log
}

// MovedFrom returns the name from which the log says that a note was last moved, or "" if it never was.
func (m *Machine) MovedFrom(note string) string {
	m.t.Helper()
	for _, rev := range m.Log(note) {
		if rev.Path == note && rev.MovedFrom != "" {
			return rev.MovedFrom
		}
	}
	return ""
}

// Sync runs `ohmem sync` on each machine in turn. Conflicts may wait; anything else ends the test.
func Sync(machines ...*Machine) {
	for _, m := range machines {
		m.t.Helper()
		if r := m.Run("sync"); r.Code != 0 && r.Code != 3 {
			m.t.Fatalf("%s: ohmem sync: %v", m.Name, r)
		}
	}
}
