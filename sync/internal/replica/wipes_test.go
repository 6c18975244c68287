package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/manifest"
)

func numbered(from, to int) (files []string) {
	for i := from; i < to; i++ {
		files = append(files, fmt.Sprintf("%02d.md", i))
	}
	return files
}

// inSync returns two replicas that have both synced some notes.
func inSync(t *testing.T, notes int) (here, there bench) {
	here, there = newBench(t, plainDisk), newBench(t, plainDisk)
	for _, file := range numbered(0, notes) {
		there.save(file, file+"\n")
	}
	there.deliver(here)
	return here, there
}

// deliver publishes everything, held wipes too, and has both replicas reach the end of the log.
func (b bench) deliver(to bench) {
	b.settle()
	_, err := b.ConfirmDeletes()
	b.ok(err)
	b.publish(to)
	for _, each := range []bench{b, to} {
		b.ok(each.Link().Arrive(each.Link().Position(), []byte("{}")))
	}
}

// wantWipe checks that at most one is reported, and returns its id.
func (b bench) wantWipe(want ...string) string {
	b.t.Helper()
	switch wipes := b.Summary().Wipes; {
	case len(wipes) == 0 && want == nil:
		return ""
	case len(wipes) == 1 && slices.Equal(wipes[0].Paths, want):
		return wipes[0].ID.String()
	default:
		b.t.Fatalf("%d wipes are reported, the first of them %v; want %q", len(wipes), append(wipes, nil)[0], want)
		return ""
	}
}

func emptyUnseen(b bench, file string) { b.save(file, "") }

func TestAWipeFromElsewhereIsUndoneWithoutWhatCameAfter(t *testing.T) {
	t.Parallel()
	here, there := inSync(t, 14)
	there.save("brief.md", "never checked out here\n")
	there.settle()
	out, err := there.Link().Outgoing()
	there.ok(err)
	for _, b := range []bench{here, there} {
		_, err = b.Link().Ingest([]manifest.Entry{out[0].Entry})
		b.ok(err)
	}
	text, _ := there.Link().Body(out[0].Revision)
	here.ok(here.Link().Supply(out[0].Revision, text))
	there.loseInTurn(removeUnseen, append(numbered(0, 6), "brief.md"))
	there.loseInTurn(emptyUnseen, numbered(6, 8))
	there.deliver(here)
	here.wantWipe()
	there.loseInTurn(removeUnseen, []string{"07.md", "08.md"}) // one was empty already
	there.deliver(here)
	id := here.wantWipe(append(numbered(0, 9), "brief.md")...)
	there.wantWipe()

	*there.ahead += 2 * time.Hour
	there.loseInTurn(removeUnseen, []string{"10.md"})
	there.save("00.md", "written again\n")
	there.deliver(here)
	here.loseInTurn(removeUnseen, []string{"11.md"})
	here.restart()
	here.wantWipe(append(numbered(1, 9), "brief.md")...)
	here.save("01.md", "saved a moment ago\n")
	*here.ahead += time.Second
	_, err = here.UndoWipe(id[:8], "", false)
	here.ok(err)
	here.wantWipe()
	want := map[string]string{"00.md": "written again\n", "01.md": "saved a moment ago\n", "brief.md": string(text)}
	for _, file := range slices.Concat(numbered(2, 10), numbered(12, 14)) {
		want[file] = file + "\n"
	}
	if got := here.files(); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the notes are %q, want %q", got, want)
	}
	here.loseInTurn(removeUnseen, []string{"02.md"})
	here.wantWipe()
}

func TestMovesFromElsewhereAreNoWipe(t *testing.T) {
	t.Parallel()
	here, there := inSync(t, 10)
	for _, file := range numbered(0, 10) {
		_, err := there.Move(Edit{Path: file}, "old/"+file)
		there.ok(err)
	}
	there.deliver(here)
	here.wantWipe()
}

func TestANoteThatWasEditedHereCountsTowardsAWipeAndIsNotInIt(t *testing.T) {
	t.Parallel()
	here, there := inSync(t, 11)
	here.save("00.md", "edited\n")
	here.settle()
	there.loseInTurn(removeUnseen, numbered(0, 10))
	there.deliver(here)
	here.wantWipe(numbered(1, 10)...)
}

func TestAFirstPullReportsNoWipeEvenIfItIsInterrupted(t *testing.T) {
	t.Parallel()
	here, there := newBench(t, plainDisk), newBench(t, plainDisk)
	for _, file := range numbered(0, 3) {
		there.save(file, file+"\n")
	}
	there.publish(here)
	here.restart()
	there.wipe()
	there.deliver(here)
	here.wantWipe()
}

func TestTheReportOfAWipeEndsWhenItIsAcceptedOrAfterAWeek(t *testing.T) {
	t.Parallel()
	here, there := inSync(t, 3)
	there.wipe()
	there.deliver(here)
	id := here.wantWipe(numbered(0, 3)...)
	*here.ahead += 7 * 24 * time.Hour
	here.wantWipe()
	*here.ahead -= time.Hour
	here.wantWipe(numbered(0, 3)...)
	if err := here.AcceptWipe(id[:2]); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("accepting by two digits gave %v", err)
	}
	here.ok(here.AcceptWipe(id))
	here.restart()
	here.wantWipe()
	if _, err := here.UndoWipe(id, "", false); !errors.Is(err, fs.ErrNotExist) || len(here.files()) > 0 {
		t.Errorf("undoing what was accepted gave %v and the notes %q", err, here.files())
	}
}
