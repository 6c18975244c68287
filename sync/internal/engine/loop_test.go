package engine

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// loop runs the loop until stop is called.
func (m *machine) loop() (stop func()) {
	ctx, cancel := context.WithCancel(m.t.Context())
	var running sync.WaitGroup
	running.Go(func() { m.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// requestsOfALoop runs the loop on a fake clock, with a save before it starts and another on the way.
// Each wait outlasts several of the loop's longest pauses.
func requestsOfALoop(t *testing.T, prepare func(*machine)) (requests string) {
	synctest.Test(t, func(t *testing.T) {
		a := newMachine(t, newStore(t))
		a.save("a.md", "one\n")
		a.sync()
		a.save("a.md", "two\n")
		prepare(a)
		a.asked()

		stop := a.loop()
		time.Sleep(4 * restPoll)
		a.save("a.md", "three\n")
		a.Touch()
		time.Sleep(4 * restPoll)
		stop()
		requests = a.asked()
	})
	return requests
}

func withTerms(change func(*Terms)) func(*machine) { return func(m *machine) { m.set(change) } }

func TestTheLoopPushesEachSaveByItself(t *testing.T) {
	equal(t, strings.Count(requestsOfALoop(t, func(*machine) {}), "swap"), 2)
}

func TestAStoppedLoopMakesNoRequestHoweverLongItRuns(t *testing.T) {
	for name, stop := range map[string]func(*machine){
		"off":        withTerms(func(t *Terms) { t.Blocked = ErrOff }),
		"signed out": withTerms(func(t *Terms) { t.Blocked = ErrSignedOut }),
		"other pin":  withTerms(func(t *Terms) { t.Target.User = "bob" }),
	} {
		t.Run(name, func(t *testing.T) { equal(t, requestsOfALoop(t, stop), "") })
	}
}

func TestALoopThatMayNotPushOnlyPolls(t *testing.T) {
	for name, forbid := range map[string]func(*Terms){
		"read-only":   func(t *Terms) { t.ReadOnly = true },
		"manual push": func(t *Terms) { t.ManualPush = true },
	} {
		t.Run(name, func(t *testing.T) {
			requests := requestsOfALoop(t, withTerms(forbid))
			equal(t, strings.Contains(requests, "read"), true)
			equal(t, strings.TrimSpace(strings.ReplaceAll(requests, "read", "")), "")
		})
	}
}
