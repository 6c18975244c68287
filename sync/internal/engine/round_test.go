package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
)

func TestARoundCostsWhatChanged(t *testing.T) {
	a, b, _ := pair(t)
	a.asked()
	b.asked()
	a.sync()
	equal(t, a.asked(), "read")
	a.save("a.md", "two\n")
	a.save("a.md", "three\n")
	a.sync()
	equal(t, a.asked(), "read put swap")
	b.sync()
	equal(t, b.asked(), "read get")
	equal(t, b.file("a.md"), "three\n")
}

func TestALostRaceStartsAgainFromTheReadAndUploadsNothingTwice(t *testing.T) {
	a, b, _ := pair(t)
	a.save("mine.md", "a\n")
	b.save("theirs.md", "b\n")
	a.asked()
	a.once("swap", func(_ context.Context, do func() error) error { b.sync(); return do() })
	equal(t, fmt.Sprint(a.sync()), "{map[theirs.md:false] map[mine.md:false] map[] false false}")
	equal(t, a.asked(), "read put swap read get swap")
}

func TestASwapWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	a, _, _ := pair(t)
	a.save("a.md", "two\n")
	a.asked()
	a.once("swap", func(_ context.Context, do func() error) error { check(t, do()); return store.ErrUnreachable })
	equal(t, fmt.Sprint(a.sync().Pushed), "map[a.md:false]")
	equal(t, a.asked(), "read put swap read")
	equal(t, a.Replica.Position().Count, 2)
}

func TestOnlyLostRepliesInARowEndARound(t *testing.T) {
	a, _, _ := pair(t)
	answer := func(answers ...error) {
		a.save("a.md", fmt.Sprintln(len(answers)))
		a.hook = func(_ context.Context, request string, do func() error) (err error) {
			if request != "swap" || len(answers) == 0 {
				return do()
			}
			err, answers = answers[0], answers[1:]
			return err
		}
	}
	lost := store.ErrUnreachable
	answer(lost, lost, lost, store.ErrRace, lost, lost)
	equal(t, fmt.Sprint(a.sync().Pushed), "map[a.md:false]")
	answer(lost, lost, lost, lost)
	a.fails(Options{}, store.ErrUnreachable, CommittedNotPushed)
}

func TestADryRunChangesNothing(t *testing.T) {
	_, _, home := pair(t)
	c := newMachine(t, home)
	c.save("a.md", "one\n")
	c.save("c.md", "new\n")
	report, err := c.Sync(t.Context(), Options{DryRun: true})
	check(t, err)
	equal(t, fmt.Sprint(report), "{map[a.md:false] map[c.md:false] map[] false true}")
	equal(t, c.asked(), "read")
	equal(t, c.terms.Pin, Pin{})
	equal(t, c.Replica.Position().Count, 0)
}

// fill publishes rounds of 150 notes, each of which seals a segment.
func (m *machine) fill(rounds int) {
	for range rounds {
		for i := range 150 {
			_, _, err := m.notes.Import(fmt.Sprintf("%d-%d.md", m.Replica.Position().Count, i), "", []byte("text\n"))
			check(m.t, err)
		}
		m.sync()
	}
}

func remoteDir(home folder.Home) string {
	return filepath.Join(home.Dir, store.MemoryDir("ada", "shop"))
}

// snapshot returns a function that takes the store back to what it is now.
func snapshot(t *testing.T, home folder.Home) (restore func()) {
	copied := t.TempDir()
	check(t, os.CopyFS(copied, os.DirFS(remoteDir(home))))
	return func() {
		check(t, os.RemoveAll(remoteDir(home)))
		check(t, os.CopyFS(remoteDir(home), os.DirFS(copied)))
	}
}

func TestTheGateSeesAForkThatHasBeenSealed(t *testing.T) {
	a, b, home := pair(t)
	restore := snapshot(t, home)
	a.save("a.md", "two\n")
	a.sync()
	restore()
	b.fill(2)

	a.fails(Options{}, store.ErrRewritten, NeedsDecision)
	equal(t, len(a.notes.Notes()), 1)
	report, err := a.Sync(t.Context(), Options{Resume: true})
	check(t, err)
	equal(t, fmt.Sprint(report.Republished), "map[a.md:false]")
	equal(t, len(a.notes.Notes()), 301)
	b.sync()
	equal(t, b.file("a.md"), "two\n")
}

func TestAResumeThatOnlyPullsIsFinishedByTheNextPush(t *testing.T) {
	a, _, home := pair(t)
	check(t, os.RemoveAll(remoteDir(home)))
	a.fails(Options{}, ErrDecision, NeedsDecision)
	a.fails(Options{Resume: true, PullOnly: true}, nil, Idle)
	a.save("a.md", "two\n")
	a.sync()
	c := newMachine(t, home)
	c.sync()
	equal(t, c.file("a.md"), "two\n")
	equal(t, c.Replica.Position().Count, 2)
}

func TestGCRemovesOnlySegmentsThatWereJoined(t *testing.T) {
	a, b, home := pair(t)
	a.fill(2)
	freed, err := a.GC(t.Context(), time.Now().Add(time.Hour), false)
	check(t, err)
	equal(t, freed.Count, 1)
	b.sync()
	equal(t, len(b.notes.Notes()), 301)

	check(t, os.RemoveAll(filepath.Join(remoteDir(home), "log")))
	newMachine(t, home).fails(Options{}, manifest.ErrInvalid, NeedsDecision)
}

func TestASegmentRemovedUnderAReaderIsOnlyALostRace(t *testing.T) {
	a, _, home := pair(t)
	a.fill(1)
	c := newMachine(t, home)
	c.once("get", func(ctx context.Context, do func() error) error {
		a.fill(1)
		_, err := a.GC(ctx, time.Now().Add(time.Hour), false)
		check(t, err)
		return do()
	})
	c.sync()
	equal(t, len(c.notes.Notes()), 301)
}
