package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
)

// A move is a machine that has published two texts of a.md, and an empty store to copy them to.
type move struct {
	*machine
	from, to folder.Home
	job      Copy
}

func newMove(t *testing.T) *move {
	m := &move{from: newStore(t), to: newStore(t)}
	m.machine = newMachine(t, m.from)
	m.job = Copy{
		From: m.from.Open("shop"), To: m.to.Open("shop"), Nonce: note.NewID, Progress: func(State, int, int) {},
		Reopen:  func(context.Context) (store.Store, error) { return m.to.Open("shop"), nil },
		Allowed: func() error { return nil }, Admit: func(context.Context) error { return nil },
	}
	m.publish("one\n", "two\n")
	return m
}

func (m *move) publish(texts ...string) {
	for _, text := range texts {
		m.save("a.md", text)
		m.sync()
	}
}

func (m *move) copy() Copied {
	m.t.Helper()
	copied, err := m.job.Run(m.t.Context())
	check(m.t, err)
	return copied
}

func (m *move) refuses(phrase string) {
	m.t.Helper()
	if _, err := m.job.Run(m.t.Context()); err == nil || !strings.Contains(err.Error(), phrase) {
		m.t.Fatalf("got error %v, want one that says %q", err, phrase)
	}
}

// bodies returns the files of a.md in a store, by their text.
func (m *move) bodies(home folder.Home) map[string]string {
	files, err := filepath.Glob(filepath.Join(remoteDir(home), string(manifest.BodyFolder("a.md")), "*"))
	check(m.t, err)
	bodies := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(m.t, err)
		bodies[strings.TrimSpace(string(text))] = file
	}
	return bodies
}

func (m *move) wantArrived(texts ...string) {
	m.t.Helper()
	bodies := m.bodies(m.to)
	if len(bodies) != len(texts) || slices.ContainsFunc(texts, func(text string) bool { return bodies[text] == "" }) {
		m.t.Fatalf("the destination has %v, want %v", bodies, texts)
	}
}

func (m *move) newcomer() *machine {
	joined := newMachine(m.t, m.to)
	joined.sync()
	return joined
}

func TestACopyHasTheSameLogAndARepeatSendsOnlyWhatIsNew(t *testing.T) {
	m := newMove(t)
	for i := range 140 { // enough to seal a segment
		m.save(fmt.Sprintf("%d.md", i), "text\n")
	}
	m.sync()
	equal(t, m.copy().NewTexts, 142)
	m.publish("three\n")
	again := m.copy()
	equal(t, [4]int{again.Entries, again.NewEntries, again.Texts, again.NewTexts}, [4]int{143, 1, 143, 1})
	joined := m.newcomer()
	equal(t, joined.Replica.Position().Position, m.Replica.Position().Position)
	equal(t, joined.file("a.md"), "three\n")

	m.job.Admit = func(context.Context) error { return errors.New("it swapped with nothing to change") }
	equal(t, m.copy().NewEntries, 0)
}

func TestACopyThatStopsAtAnyStepLeavesAValidStoreAndCanBeRepeated(t *testing.T) {
	for last, stopped := int32(0), true; stopped; last++ {
		m := newMove(t)
		m.copy()
		m.publish("three\n")
		_, err := m.Forget(t.Context(), "a.md", "test")
		check(t, err)
		var steps atomic.Int32
		interrupted := m.job
		interrupted.Allowed = func() error {
			if steps.Add(1) > last {
				return ErrOff
			}
			return nil
		}
		_, err = interrupted.Run(t.Context())
		if stopped = errors.Is(err, ErrOff); !stopped {
			check(t, err)
		}
		tally, _, err := Survey(t.Context(), m.job.To)
		check(t, err)
		if head := map[int]string{2: "two", 4: "three"}[tally.End.Count]; m.bodies(m.to)[head] == "" {
			t.Fatalf("after %d steps the log has %d entries, and its head has no text", last, tally.End.Count)
		}
		m.copy()
		m.wantArrived("three")
	}
}

func TestTextThatGCRemovedLeavesTheDestinationToo(t *testing.T) {
	m := newMove(t)
	m.copy()
	_, err := m.GC(t.Context(), time.Now().Add(time.Hour), false)
	check(t, err)
	equal(t, m.copy().Removed, 1)
	m.wantArrived("two")
}

func TestTextThatAnInterruptedPurgeLeftIsNotCopied(t *testing.T) {
	m := newMove(t)
	left := m.bodies(m.from)["one"]
	_, err := m.Forget(t.Context(), "a.md", "test")
	check(t, errors.Join(err, os.WriteFile(left, []byte("one\n"), 0o600)))
	m.copy()
	m.wantArrived("two")
}

func TestACopyLeavesAloneTheUploadOfAPushOnItsWay(t *testing.T) {
	m := newMove(t)
	m.copy()
	joined := m.newcomer()
	joined.save("a.md", "moved\n")
	joined.once("swap", func(_ context.Context, swap func() error) error {
		m.copy()
		return swap()
	})
	joined.sync()
	m.wantArrived("one", "two", "moved")
}

func TestADestinationWithHistoryOfItsOwnIsRefused(t *testing.T) {
	m := newMove(t)
	m.copy()
	joined := m.newcomer()
	joined.save("a.md", "moved\n")
	m.publish("three\n")
	m.job.Admit = func(context.Context) error { joined.sync(); return nil }
	m.refuses(store.ErrRace.Error())
	m.refuses("history of this project that the source does not")
	m.publish("four\n")
	m.refuses("history of this project that the source does not")
	equal(t, m.newcomer().file("a.md"), "moved\n")
}

func TestASourceThatLostHistoryOrIsTheDestinationIsRefused(t *testing.T) {
	m := newMove(t)
	m.job.Seen = []note.ID{note.NewID()}
	m.refuses("has lost revisions")
	m.job.To = m.from.Open("shop")
	m.refuses(ErrSamePlace.Error())
	m.job.From = m.to.Open("shop")
	m.refuses("does not have this project")
	m.wantArrived()
}

func TestDamageInTheSourceStopsACopyOnlyIfItIsInAHead(t *testing.T) {
	m := newMove(t)
	files := m.bodies(m.from)
	check(t, errors.Join(os.WriteFile(files["one"], []byte("uno\n"), 0o600), os.Remove(files["two"])))
	m.refuses("cannot read a.md@")
	_, exists, err := Survey(t.Context(), m.job.To)
	check(t, err)
	equal(t, exists, false)

	check(t, os.WriteFile(files["two"], []byte("two\n"), 0o600))
	equal(t, len(m.copy().Damaged), 1)
	m.wantArrived("two")
}

func TestATextThatDoesNotReadBackFailsTheCopyAndARepeatFixesIt(t *testing.T) {
	m := newMove(t)
	admit := m.job.Admit
	m.job.Admit = func(context.Context) error { return os.WriteFile(m.bodies(m.to)["one"], []byte("uno\n"), 0o600) }
	m.refuses("does not read back")
	m.job.Admit = admit
	equal(t, m.copy().NewTexts, 1)
	m.wantArrived("one", "two")
}

func TestAPushDuringACopyIsReported(t *testing.T) {
	m := newMove(t)
	m.job.Admit = func(context.Context) error { m.publish("three\n"); return nil }
	equal(t, m.copy().Behind, true)
}
