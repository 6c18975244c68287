package engine

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
)

// A bell is a watch that the test rings.
type bell struct {
	rung chan struct{}
	open atomic.Int32
}

func (b *bell) Swapped() <-chan struct{} { return b.rung }
func (b *bell) Renew()                   {}
func (b *bell) Close()                   { b.open.Add(-1) }

func (b *bell) ring() {
	select {
	case b.rung <- struct{}{}:
	default:
	}
}

// ringFor rings every 10 ms of the fake clock.
func (b *bell) ringFor(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		b.ring()
	}
}

// watched runs a's loop on a fake clock, and calls test once its first round is over.
func watched(t *testing.T, test func(t *testing.T, a, other *machine, b *bell)) {
	synctest.Test(t, func(t *testing.T) {
		a, other, _ := pair(t)
		b := &bell{rung: make(chan struct{}, 1)}
		a.set(func(t *Terms) { t.Watch = func() store.Watch { b.open.Add(1); return b } })
		stop := a.loop()
		defer func() {
			stop()
			equal(t, b.open.Load(), 0)
		}()
		synctest.Wait()
		a.asked()
		test(t, a, other, b)
	})
}

func TestASwapIsPulledWithoutWaitingForAPoll(t *testing.T) {
	for name, unused := range map[string]time.Duration{"in use": 0, "at rest": time.Hour} {
		t.Run(name, func(t *testing.T) {
			watched(t, func(t *testing.T, a, other *machine, b *bell) {
				time.Sleep(unused)
				synctest.Wait()
				a.asked()
				other.save("a.md", "two\n")
				other.sync()
				b.ring()
				synctest.Wait() // the clock stands still
				equal(t, a.file("a.md"), "two\n")
				equal(t, a.asked(), "read get")
			})
		})
	}
}

func TestASwapThatTheWatchMissesIsPolled(t *testing.T) {
	watched(t, func(t *testing.T, a, other *machine, _ *bell) {
		other.save("a.md", "two\n")
		other.sync()
		time.Sleep(brisk.poll)
		synctest.Wait()
		equal(t, a.file("a.md"), "two\n")
	})
}

func TestSwapsDoNotSplitABurstOfSaves(t *testing.T) {
	watched(t, func(t *testing.T, a, _ *machine, b *bell) {
		for i := range 5 {
			a.save("a.md", strings.Repeat("more\n", i+1))
			b.ringFor(brisk.quiet / 2)
		}
		equal(t, a.asked(), "")
		time.Sleep(brisk.quiet)
		equal(t, strings.Count(a.asked(), "swap"), 1)
	})
}

func TestASaveDuringAPushKeepsItsQuietTime(t *testing.T) {
	watched(t, func(t *testing.T, a, _ *machine, b *bell) {
		for i := range 20 { // select picks between the two signals at random
			a.once("swap", func(_ context.Context, swap func() error) error {
				defer b.ring()
				a.save("b.md", strings.Repeat("during\n", i+1))
				return swap()
			})
			a.save("a.md", strings.Repeat("before\n", i+1))
			time.Sleep(brisk.quiet * 3 / 2)
			equal(t, strings.Count(a.asked(), "swap"), 1)
			time.Sleep(brisk.quiet)
			equal(t, strings.Count(a.asked(), "swap"), 1)
			synctest.Wait()
		}
	})
}

func TestSwapsShortenNoPauseAfterAFailure(t *testing.T) {
	for failure, pause := range map[error]time.Duration{store.ErrUnreachable: brisk.poll, store.ErrAuth: firstHaltPause} {
		t.Run(failure.Error(), func(t *testing.T) {
			watched(t, func(t *testing.T, a, _ *machine, b *bell) {
				a.once("read", func(context.Context, func() error) error { return failure })
				b.ringFor(pause * 9 / 10)
				equal(t, a.asked(), "read")
			})
		})
	}
}

func TestAWatchEndsWithTheTermsThatAllowedIt(t *testing.T) {
	for name, change := range map[string]func(*Terms){
		"off":             func(t *Terms) { t.Blocked = ErrOff },
		"other pin":       func(t *Terms) { t.Target.User = "bob" },
		"another sign-in": func(t *Terms) { t.SignIn, t.Watch = "second", nil },
	} {
		t.Run(name, func(t *testing.T) {
			watched(t, func(t *testing.T, a, _ *machine, b *bell) {
				equal(t, b.open.Load(), 1)
				a.set(change)
				a.Reload()
				synctest.Wait()
				equal(t, b.open.Load(), 0)
			})
		})
	}
}
