package engine

import (
	"strings"
	"testing"
	"time"
)

func TestEveryPairOfStatesIsAllowedOrRefused(t *testing.T) {
	states := []State{Idle, Debouncing, Committing, Fetching, Pushing, CommittedNotPushed, Migrating, AuthRequired, NeedsDecision, Disabled}
	allowed := []string{ // a row for each state, and a column for each that it may lead to
		"x x . x . . x . x x",
		"x x . x . . x . x x",
		"x . x x x x . x x x",
		"x . x x . x . x x x",
		"x . . x x x . x x x",
		". . . x . x x . x x",
		"x . . . . x x x x x",
		"x . . x . . x x x x",
		"x . . x . . x . x x",
		"x . . . . . x . x x",
	}
	equal(t, len(transitions), len(states))
	for i, from := range states {
		for j, mark := range strings.Fields(allowed[i]) {
			c, want := Condition{State: from}, map[string]State{"x": states[j], ".": from}[mark]
			if err := c.move(states[j], "", time.Now()); (err == nil) != (mark == "x") || c.State != want {
				t.Errorf("%s to %s ended in %s with error %v", from, states[j], c.State, err)
			}
		}
	}
}

func TestTheLast256TransitionsAreKept(t *testing.T) {
	c := Condition{State: Idle}
	for i := range 1000 {
		check(t, c.move([]State{Fetching, Idle}[i%2], "", time.Unix(int64(i), 0)))
	}
	equal(t, len(c.Transitions), 256)
	equal(t, c.Transitions[0].Time.Unix(), 744)
	equal(t, c.newest().Time.Unix(), 999)
}

func TestPace(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	now := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		pace
		unused, want time.Duration
	}{
		"in use":               {pace{tempo: brisk}, 59 * s, s},
		"slowing":              {pace{tempo: brisk}, 80 * s, 5 * s},
		"at rest":              {pace{tempo: brisk}, time.Hour, 15 * s},
		"a git host in use":    {pace{tempo: slow}, 0, 10 * s},
		"one save":             {pace{tempo: brisk, firstSave: now, lastSave: now}, 0, 150 * ms},
		"a burst":              {pace{tempo: brisk, firstSave: now, lastSave: now.Add(s)}, 0, 1150 * ms},
		"saves without end":    {pace{tempo: brisk, firstSave: now, lastSave: now.Add(9 * s)}, 0, 1500 * ms},
		"a git push after one": {pace{tempo: slow, firstSave: now, lastSave: now, lastPush: now.Add(-3 * s)}, 0, 7 * s},
		"a failure":            {pace{tempo: brisk, failures: 1}, 0, s},
		"a save while failed":  {pace{tempo: brisk, failures: 3, firstSave: now, lastSave: now}, 0, 4 * s},
		"a long outage":        {pace{tempo: brisk, failures: 1000}, 0, 15 * s},
	} {
		c.lastRound = now
		if got := c.due(now.Add(-c.unused)).Sub(now); got != c.want {
			t.Errorf("%s: the next round is after %v, want %v", name, got, c.want)
		}
	}
}
