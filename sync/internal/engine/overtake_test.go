package engine

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/store"
)

// crossing is how long a large body takes on a slow line, by the fake clock.
const crossing = time.Minute

func large(edition int) string {
	return fmt.Sprintln(edition) + strings.Repeat("a line\n", largeBody/4)
}

// slowLine delays a machine's large bodies, and counts those that set out and those that are on the way.
type slowLine struct {
	store.Store
	*traffic
}

type traffic struct {
	begun, moving atomic.Int64
	failure       error // with which each ends, if set
}

func (m *machine) slowDown() *traffic {
	line, connect := new(traffic), m.Terms().Connect
	m.set(func(t *Terms) {
		t.SignIn = "slow"
		t.Connect = func(ctx context.Context) (store.Store, string, error) {
			s, key, err := connect(ctx)
			return slowLine{s, line}, key, err
		}
	})
	return line
}

func (l *traffic) cross(ctx context.Context, size int64) error {
	if size <= largeBody {
		return nil
	}
	l.begun.Add(1)
	l.moving.Add(1)
	defer l.moving.Add(-1)
	select {
	case <-time.After(crossing):
		return l.failure
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l slowLine) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := l.cross(ctx, int64(len(data))); err != nil {
		return err
	}
	return l.Store.Put(ctx, key, data)
}

func (l slowLine) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if err := l.cross(ctx, limit); err != nil {
		return nil, err
	}
	return l.Store.Get(ctx, key, limit)
}

// onASlowLine runs a test in which only a's line is slow.
func onASlowLine(t *testing.T, test func(t *testing.T, a, b *machine, line *traffic)) {
	synctest.Test(t, func(t *testing.T) {
		a, b, _ := pair(t)
		test(t, a, b, a.slowDown())
	})
}

// after lets time pass for the loop, and then syncs m.
func (m *machine) after(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
	m.sync()
}

func (m *machine) has(path, text string) {
	m.t.Helper()
	if got := m.file(path); got != text {
		m.t.Fatalf("%s is %.20q, want %.20q", path, got, text)
	}
}

func TestSmallNotesPassALargeUploadInBothDirections(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, line *traffic) {
		a.save("big.md", large(1))
		a.save("with.md", "with\n")
		defer a.loop()()
		b.after(5 * time.Second)
		b.has("with.md", "with\n")

		a.save("later.md", "later\n")
		b.save("theirs.md", "theirs\n")
		b.sync()
		b.after(5 * time.Second)
		b.has("later.md", "later\n")
		a.has("theirs.md", "theirs\n")
		b.has("big.md", "")
		equal(t, a.Condition().State, Pushing)

		b.after(crossing)
		b.has("big.md", large(1))
		equal(t, line.begun.Load(), 1)
		equal(t, a.Replica.Position().Count, 5)
		equal(t, len(a.Condition().Transitions) < 30, true)
	})
}

func TestSmallNotesPassALargeDownloadInBothDirections(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, line *traffic) {
		b.save("big.md", large(1))
		b.sync()
		defer a.loop()()
		time.Sleep(5 * time.Second)
		a.save("mine.md", "mine\n")
		b.save("theirs.md", "theirs\n")
		b.sync()
		b.after(5 * time.Second)
		a.has("theirs.md", "theirs\n")
		b.has("mine.md", "mine\n")
		a.has("big.md", "")

		b.after(crossing)
		a.has("big.md", large(1))
		equal(t, line.begun.Load(), 1)
	})
}

func TestASyncEndsOnlyWhenItsLargeNotesAreThrough(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, _ *traffic) {
		b.save("in.md", large(1))
		b.sync()
		a.save("out.md", large(2))
		a.save("small.md", "small\n")
		var progress []string
		report, err := a.Sync(t.Context(), Options{Progress: func(stage State, done, total int) {
			progress = append(progress, fmt.Sprint(stage, " ", done, "/", total))
		}})
		check(t, err)
		equal(t, fmt.Sprint(report.Pulled, report.Pushed), "map[in.md:false] map[out.md:false small.md:false]")
		equal(t, fmt.Sprint(progress), "[pushing 1/2 fetching 1/1 pushing 2/2]")
		a.has("in.md", large(1))
	})
}

func TestOnAGoodLineALargeNoteGoesWithTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, _ := pair(t)
		a.save("big.md", large(1))
		a.save("small.md", "small\n")
		a.asked()
		a.sync()
		equal(t, a.asked(), "read put put swap")
	})
}

func TestTheHalvesOfAMoveWaitForEachOther(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, _ *traffic) {
		_, err := a.notes.Move(replica.Edit{Path: "a.md"}, "moved.md")
		check(t, err)
		a.save("moved.md", large(1))
		a.save("a.md", "another note\n")
		a.save("small.md", "small\n")
		defer a.loop()()
		b.after(crossing / 2)
		b.has("small.md", "small\n")
		b.has("a.md", "one\n")

		b.after(crossing)
		b.has("moved.md", large(1))
		b.has("a.md", "another note\n")
	})
}

func TestAMovedNoteKeepsItsOldNameUntilItsTextIsHere(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, _ *traffic) {
		_, err := b.notes.Move(replica.Edit{Path: "a.md"}, "moved.md")
		check(t, err)
		b.save("moved.md", large(1))
		b.sync()
		defer a.loop()()
		b.after(crossing / 2)
		a.has("a.md", "one\n")

		b.after(crossing)
		a.has("moved.md", large(1))
		a.has("a.md", "")
	})
}

func TestASyncPublishesItsMergeWithALargeNote(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, _ *traffic) {
		a.set(func(t *Terms) { t.AutoMerge = true })
		b.save("big.md", large(1))
		b.sync()
		a.sync()
		b.save("big.md", "# theirs\n\n"+large(1))
		b.sync()
		a.save("big.md", large(1)+"\n# mine\n")
		a.sync()
		b.sync()
		b.has("big.md", "# theirs\n\n"+large(1)+"\n# mine\n")
		equal(t, len(b.notes.Conflicts()), 0)
	})
}

func TestANoteThatChangesFasterThanItTravelsStillArrives(t *testing.T) {
	for _, direction := range []string{"up", "down"} {
		t.Run(direction, func(t *testing.T) {
			onASlowLine(t, func(t *testing.T, a, b *machine, _ *traffic) {
				from, to := a, b
				if direction == "down" {
					from, to = b, a
				}
				defer a.loop()()
				shown := map[string]bool{}
				for edition := range 12 {
					from.save("big.md", large(edition))
					b.sync()
					b.after(crossing / 3)
					shown[to.file("big.md")] = true
				}
				delete(shown, "")
				equal(t, len(shown) >= 3, true)
				b.after(3 * crossing)
				to.has("big.md", large(11))
				equal(t, len(to.notes.Conflicts())+len(from.notes.Conflicts()), 0)
			})
		})
	}
}

func TestAChangeThatCrossesALargeUploadIsAConflict(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, line *traffic) {
		a.save("a.md", large(1))
		b.save("a.md", "theirs\n")
		time.AfterFunc(crossing/2, func() { b.sync() })
		a.sync()
		b.sync()
		a.has("a.conflict.md", "theirs\n")
		b.has("a.conflict.md", large(1))
		equal(t, line.begun.Load(), 1)
	})
}

func TestARequestThatFailsBesideALargeUploadDoesNotRestartIt(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, _ *machine, line *traffic) {
		a.save("big.md", large(1))
		a.hook = func(_ context.Context, _ string, do func() error) error {
			if line.moving.Load() > 0 {
				return store.ErrUnreachable
			}
			return do()
		}
		equal(t, fmt.Sprint(a.sync().Pushed), "map[big.md:false]")
		equal(t, line.begun.Load(), 1)
	})
}

func TestALargeNoteThatFailsKeepsNoOtherBack(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, b *machine, line *traffic) {
		line.failure = store.ErrUnreachable
		a.save("big.md", large(1))
		a.save("small.md", "small\n")
		a.fails(Options{}, store.ErrUnreachable, CommittedNotPushed)
		equal(t, fmt.Sprint(b.sync().Pulled), "map[small.md:false]")
	})
}

func TestSwitchingOffEndsALargeUpload(t *testing.T) {
	onASlowLine(t, func(t *testing.T, a, _ *machine, line *traffic) {
		a.save("big.md", large(1))
		defer a.loop()()
		time.Sleep(crossing / 2)
		equal(t, line.moving.Load(), 1)
		a.set(func(t *Terms) { t.Blocked = ErrOff })
		a.Reload()
		equal(t, line.moving.Load(), 0)
		equal(t, a.Replica.Pending(), true)
	})
}
