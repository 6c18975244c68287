package engine

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
)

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

		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { a.Run(ctx) })
		time.Sleep(4 * restPoll)
		a.save("a.md", "three\n")
		a.Touch()
		time.Sleep(4 * restPoll)
		stop()
		running.Wait()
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
		"refused": func(m *machine) {
			m.once("read", func(context.Context, func() error) error { return store.ErrAuth })
			m.fails(Options{}, store.ErrAuth, AuthRequired)
		},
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
