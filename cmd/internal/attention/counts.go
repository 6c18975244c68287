// Package attention says what waits for the user where nobody has asked for a status: in a shell's prompt,
// and through the machine's notify command. It owns two small files in a vault's state directory, which
// only the holder of the vault's lock writes. No note depends on either, so one that cannot be read is empty.
package attention

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const countsName = "attention.json"

// Counts say how much waits. They name no note.
type Counts struct {
	Conflicts int  `json:"conflicts"`
	Held      int  `json:"held"`
	Dropped   int  `json:"dropped"`
	Deleted   int  `json:"deleted_by_others"`
	Halted    bool `json:"halted"`
}

// Count leaves out what passes by itself. A halt that was counted before stands while sync tries again.
func Count(s sync.Status, before Counts) Counts {
	c := Counts{
		Conflicts: len(s.Conflicts), Held: len(ops.AwaitingDecision(s.Held)), Dropped: len(s.Dropped),
		Halted: ops.Halted(s.State) || before.Halted && inRound(s.State),
	}
	for _, w := range s.DeletedByOthers {
		c.Deleted += len(w.Notes)
	}
	return c
}

func inRound(s sync.State) bool {
	return s == sync.Fetching || s == sync.Committing || s == sync.Pushing
}

// ReadCounts returns what the vault's last holder found.
func ReadCounts(state string) Counts { return read[Counts](state, countsName) }

// Write keeps the counts for ReadCounts.
func (c Counts) Write(state string) error { return write(state, countsName, c) }

// Phrases has a few words for each kind of thing that waits.
func (c Counts) Phrases() (phrases []string) {
	add := func(n int, phrase string) {
		if n > 0 {
			phrases = append(phrases, phrase)
		}
	}
	add(c.Conflicts, english.Plural(c.Conflicts, "conflict", ""))
	add(c.Held, fmt.Sprintf("%d held", c.Held))
	add(c.Dropped, fmt.Sprintf("%d with dropped lines", c.Dropped))
	add(c.Deleted, fmt.Sprintf("%d deleted by others", c.Deleted))
	if c.Halted {
		phrases = append(phrases, "sync halted")
	}
	return phrases
}

// String is empty if nothing waits.
func (c Counts) String() string { return strings.Join(c.Phrases(), ", ") }
