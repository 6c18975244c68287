package replica

import (
	"errors"
	"io/fs"
	"testing"
	"time"

	"ohmem/sync/internal/history"
)

func (b bench) wantText(of history.Fact, want string) {
	b.t.Helper()
	if got, err := b.Text(of.Path, of.ID.String()); string(got) != want || err != nil {
		b.t.Errorf("the text of %s is %q (%v), want %q", of.Path, got, err, want)
	}
}

func TestListedNotesAreReadWhileOtherWorkHasTheMutex(t *testing.T) {
	a, b := newBench(t, plainDisk), newBench(t, plainDisk)
	texts := map[string]string{"Pulled.md": "theirs\n", "empty.md": "", "draft.md": "mine\n"}
	a.save("Pulled.md", texts["Pulled.md"])
	a.save("empty.md", "")
	a.publish(b)
	b.save("draft.md", texts["draft.md"])
	b.settle()
	listed := b.Notes()
	if len(listed) != len(texts) {
		t.Fatalf("the notes are %+v", listed)
	}

	b.mu.Lock()
	stuck := time.AfterFunc(time.Minute, b.mu.Unlock)
	for _, fact := range listed {
		b.wantText(fact, texts[fact.Path])
	}
	if !stuck.Stop() {
		t.Fatal("reading waited for the mutex")
	}
	b.mu.Unlock()
}

func TestAListedRevisionHasItsOwnTextUntilThatIsRemoved(t *testing.T) {
	a := newBench(t, plainDisk)
	a.save("plan.md", "first\n")
	a.publish()
	first := a.Notes()[0]

	a.save("plan.md", "the second\n")
	a.ok(a.Scan())
	*a.ahead += time.Second
	a.ok(a.locked(func() error { a.captureDue(); return nil }))
	if !a.ledger.Record("plan.md").Uncommitted() {
		t.Fatal("the second save was committed before it could be read")
	}
	a.wantText(a.Notes()[0], "the second\n")
	a.wantText(first, "first\n")

	a.publish()
	_, err := a.Collect(time.Now().Add(time.Hour), false)
	a.ok(err)
	if got, err := a.Text(first.Path, first.ID.String()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the text that was collected reads as %q, %v", got, err)
	}
}
