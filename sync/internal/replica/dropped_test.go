package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/lines"
)

// withDropped returns two replicas in sync, of which the first has dropped a line, "from NAME", of each note.
func withDropped(t *testing.T, files ...string) (here, there bench) {
	here, there = newBench(t, plainDisk), newBench(t, plainDisk)
	for _, file := range files {
		there.save(file, file+"\nfrom "+file+"\n")
	}
	there.publish(here)
	for _, file := range files {
		here.save(file, file+"\n")
	}
	here.publish(there)
	return here, there
}

func (b bench) wantDropped(want ...string) {
	b.t.Helper()
	var got []string
	for _, row := range b.Summary().Dropped {
		got = append(got, row.Path+": "+strings.Join(row.Lines, ", "))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.t.Errorf("the dropped lines are %q, want %q", got, want)
	}
}

func TestDroppedLinesAreListedForAWeek(t *testing.T) {
	const week = 7 * 24 * time.Hour
	here, there := withDropped(t, "a.md", "b.md")
	*here.ahead += week - time.Hour
	here.save("a.md", "a.md\nlater\n")
	here.publish(there)
	here.wantDropped("a.md: from a.md", "b.md: from b.md")

	*here.ahead += time.Hour
	here.wantDropped()
	if _, err := here.Resolve(Edit{Path: "a.md"}, MergeBoth); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("putting them back gives %v", err)
	}

	*there.ahead = *here.ahead
	_, err := there.Write(Edit{Path: "a.md"}, []byte("a.md\nlater\nnew\n"))
	there.ok(err)
	there.publish(here)
	here.save("a.md", "a.md\n")
	here.settle()
	here.wantDropped("a.md: new")

	again, err := Open(here.parts)
	here.ok(err)
	here.ok(again.locked(again.ledger.Flush))
	if _, err := here.parts.Cache.Get(cache.Meta, "dropped/b.md"); !errors.Is(err, cache.ErrNotFound) {
		t.Errorf("reading the old row from the cache gives %v", err)
	}
}

func TestDroppedLinesFollowTheirNote(t *testing.T) {
	here, there := withDropped(t, "a.md", "b.md", "c.md")
	_, err := here.Move(Edit{Path: "a.md"}, "by-command.md")
	here.ok(err)
	for _, move := range [][2]string{{"b.md", "halfway.md"}, {"halfway.md", "elsewhere.md"}} {
		_, err = there.Move(Edit{Path: move[0]}, move[1])
		there.ok(err)
	}
	_, err = there.Delete(Edit{Path: "c.md"})
	there.ok(err)
	there.publish(here)
	here.wantDropped("by-command.md: from a.md", "elsewhere.md: from b.md")

	u := user{bench: here}
	u.move("elsewhere.md", "last.md")
	u.move("by-command.md", "elsewhere.md")
	here.settle()
	here.wantDropped("elsewhere.md: from a.md", "last.md: from b.md")
}

func TestLinesThatCannotGoBackStayListed(t *testing.T) {
	here, _ := withDropped(t, "a.md")
	full := strings.Repeat("x", 1<<20-1) + "\n"
	here.save("a.md", full)
	here.settle()
	for choice, want := range map[Choice]error{MergeBoth: history.ErrConflict, TakeTheirs: fs.ErrInvalid} {
		if _, err := here.Resolve(Edit{Path: "a.md"}, choice); !errors.Is(err, want) {
			t.Errorf("%s gives %v", choice, err)
		}
	}
	here.wantDropped("a.md: from a.md, a.md")
}

func TestARowThatKeepsGrowingLosesItsOldestLines(t *testing.T) {
	here, _ := withDropped(t, "a.md")
	rec, long := here.ledger.Record("a.md"), strings.Repeat("x", 1<<20-1)
	row := rec.Dropped()
	for range 20 {
		row.Lines = append(row.Lines, lines.Placed{Text: long})
	}
	row.Lines = append(row.Lines, lines.Placed{Text: "newest"})
	here.ok(here.update(func() error { return here.ledger.Update(rec, func(e ledger.Editor) { e.SetDropped(row) }) }))
	if got := here.Summary().Dropped[0].Lines; len(got) > 10 || got[len(got)-1] != "newest" {
		t.Errorf("the row has %d lines", len(got))
	}
}
