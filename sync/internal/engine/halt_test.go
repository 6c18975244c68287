package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
)

func TestEachFailureHasItsState(t *testing.T) {
	for failure, state := range map[error]State{
		store.ErrUnreachable:                       CommittedNotPushed,
		fmt.Errorf("the disk: %w", syscall.ENOSPC): CommittedNotPushed,
		store.ErrAuth:                              AuthRequired,
		store.ErrPolicy:                            NeedsDecision,
		errors.New("unheard of"):                   NeedsDecision,
	} {
		a, _, _ := pair(t)
		a.save("a.md", "two\n")
		a.once("put", func(context.Context, func() error) error { return failure })
		a.fails(Options{}, failure, state)
		a.restart()
		equal(t, a.Condition().State, state)
		a.fails(Options{}, nil, Idle)
	}
}

func TestARoundThatItsCallerEndsIsNoFaultOfSync(t *testing.T) {
	for _, why := range []error{context.Canceled, errors.New("the process is ending")} {
		for request, want := range map[string]Condition{"read": {State: Idle}, "put": {State: CommittedNotPushed, Cause: why.Error()}} {
			a, _, _ := pair(t)
			if request == "put" {
				a.save("a.md", "two\n")
			}
			lastSync := a.Condition().LastSync
			ctx, cancel := context.WithCancelCause(t.Context())
			a.once(request, func(ctx context.Context, _ func() error) error { cancel(why); return ctx.Err() })
			_, err := a.Sync(ctx, Options{})
			equal(t, errors.Is(err, why), true)
			a.restart()
			got := a.Condition()
			equal(t, got.State, want.State)
			equal(t, got.Cause, want.Cause)
			equal(t, got.LastSync.Equal(lastSync), true)
		}
	}
}

func TestACrashOfTheLoopNeedsADecision(t *testing.T) {
	a, _, _ := pair(t)
	a.once("read", func(context.Context, func() error) error { panic("a bug") })
	a.fails(Options{}, ErrDecision, NeedsDecision)
}

func (m *machine) poll() error {
	r := &round{purpose: polled}
	return m.run(m.t.Context(), r, r.sync)
}

func TestTheLoopGetsPastAnyFailureThatPasses(t *testing.T) {
	for _, failure := range []error{store.ErrAuth, store.ErrPolicy, store.ErrKey, store.ErrNotFound, errors.New("unheard of")} {
		t.Run(failure.Error(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, b, _ := pair(t)
				a.save("a.md", "two\n")
				a.once("read", func(context.Context, func() error) error { return failure })
				defer a.loop()()
				time.Sleep(time.Second)
				equal(t, a.Condition().State.halted(), true)
				time.Sleep(2 * firstHaltPause)
				equal(t, a.Condition().Cause, "")
				b.sync()
				equal(t, b.file("a.md"), "two\n")
			})
		})
	}
}

func TestARefusalThatStandsIsTriedSeldomAndANewSignInSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, _ := pair(t)
		a.asked()
		a.hook = func(_ context.Context, _ string, do func() error) error {
			if a.Terms().SignIn == "first" {
				return store.ErrAuth
			}
			return do()
		}
		defer a.loop()()
		for i := range 10 {
			a.save("a.md", fmt.Sprintln(i))
			time.Sleep(time.Minute)
		}
		equal(t, a.asked(), "read read read read")
		time.Sleep(time.Hour)
		equal(t, a.asked(), "read read read read read read")
		equal(t, a.Condition().State, AuthRequired)

		a.set(func(t *Terms) { t.SignIn = "second" })
		time.Sleep(reviewEvery)
		synctest.Wait()
		equal(t, a.Replica.Pending(), false)
	})
}

func TestAStoreThatWentBackIsNeverWrittenUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, home := pair(t)
		restore := snapshot(t, home)
		a.save("a.md", "two\n")
		a.sync()
		restore()
		a.save("a.md", "three\n")
		a.asked()
		defer a.loop()()
		time.Sleep(longestHaltPause)
		equal(t, a.asked(), "read read read read")
		equal(t, a.Condition().State, NeedsDecision)
	})
}

func TestQuietPollsLeaveNoTransitions(t *testing.T) {
	a, b, _ := pair(t)
	before := len(b.Condition().Transitions)
	check(t, b.poll())
	equal(t, len(b.Condition().Transitions), before)
	a.save("a.md", "two\n")
	a.sync()
	check(t, b.poll())
	equal(t, len(b.Condition().Transitions), before+2)
}

func TestSwitchingOffCancelsARequestInFlight(t *testing.T) {
	a, _, _ := pair(t)
	a.save("a.md", "two\n")
	a.asked()
	a.once("put", func(ctx context.Context, _ func() error) error {
		a.set(func(t *Terms) { t.Blocked = ErrOff })
		<-ctx.Done()
		return ctx.Err()
	})
	a.fails(Options{}, ErrOff, Disabled)
	equal(t, a.asked(), "read put")
}

func TestNothingIsWrittenOnceTheSettingsForbidIt(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Terms)
		kind   error
		state  State
	}{
		"another user":    {func(t *Terms) { t.Target.User = "bob" }, ErrDecision, NeedsDecision},
		"another bucket":  {func(t *Terms) { t.Target.URL = "s3://other" }, ErrDecision, NeedsDecision},
		"another project": {func(t *Terms) { t.Target.Project = "other" }, ErrDecision, NeedsDecision},
		"another key":     {func(t *Terms) { t.Pin.Key = "age1" }, ErrDecision, NeedsDecision},
		"a redirection":   {func(t *Terms) { t.Pin.Destination = "file:///elsewhere" }, ErrDecision, NeedsDecision},
		"a pattern":       {func(t *Terms) { t.Pattern = regexp.MustCompile("^s3:") }, ErrDecision, NeedsDecision},
		"signed out":      {func(t *Terms) { t.Blocked = ErrSignedOut }, ErrSignedOut, Disabled},
		"read-only":       {func(t *Terms) { t.ReadOnly = true }, ErrReadOnly, CommittedNotPushed},
	} {
		t.Run(name, func(t *testing.T) {
			a, _, _ := pair(t)
			a.save("a.md", "two\n")
			a.asked()
			a.once("read", func(_ context.Context, do func() error) error { defer a.set(c.change); return do() })
			a.fails(Options{}, c.kind, c.state)
			equal(t, a.asked(), "read")
		})
	}
}

func TestAnImportPausesSyncAndLeavesItAsItWas(t *testing.T) {
	a, _, _ := pair(t)
	a.set(func(t *Terms) { t.Blocked = ErrOff })
	a.Reload()
	check(t, a.Migrate(t.Context(), func() error {
		equal(t, a.Condition().State, Migrating)
		return nil
	}))
	equal(t, a.Condition().State, Disabled)
}
