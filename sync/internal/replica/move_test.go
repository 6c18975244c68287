package replica

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/settle"
)

type moving func(b bench, from, to string)

// movings are the ways to move one note by its file.
var movings = map[string]moving{
	"ThroughTheMount": func(b bench, from, to string) {
		b.ok(b.Do(settle.Op{Kind: settle.Rename, Path: from, To: to}, func() error { return b.rename(from, to) }))
	},
	"FoundAtOnce": func(b bench, from, to string) {
		b.ok(b.rename(from, to))
		stat, err := b.parts.Dir.Stat(to)
		b.ok(err)
		*b.ahead -= b.parts.Now().Sub(time.Unix(0, stat.Ctime))
		b.ok(b.Scan())
	},
	"FoundLater": func(b bench, from, to string) {
		b.ok(b.rename(from, to))
		*b.ahead += time.Hour
		b.ok(b.Scan())
	},
}

func eachWayToMove(t *testing.T, test func(b bench, files []string, move moving)) {
	for name, move := range movings {
		t.Run(name, func(t *testing.T) {
			b, files := twentyNotes(t)
			test(b, files, move)
		})
	}
}

func (b bench) rename(from, to string) error {
	return os.Rename(filepath.Join(b.root, from), filepath.Join(b.root, to))
}

// wantMoves checks all that a push would send: each path, with the other half of its move.
func (b bench) wantMoves(want ...[2]string) {
	b.t.Helper()
	out, err := b.Link().Outgoing()
	b.ok(err)
	var got [][2]string
	for _, o := range out {
		got = append(got, [2]string{o.Path, o.Move})
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("a push sends %q, want %q", got, want)
	}
}

func TestBothHalvesOfAMoveGoOutTogetherWithoutWaitingForTheGrace(t *testing.T) {
	eachWayToMove(t, func(b bench, files []string, move moving) {
		_, err := b.Write(Edit{Path: "other.md"}, []byte("goes out\n"))
		b.ok(err)
		move(b, files[0], "new.md")
		b.outgoingAfter(settle.Grace / 2)
		b.wantMoves([2]string{files[0], "new.md"}, [2]string{"new.md", files[0]}, [2]string{"other.md", ""})
	})
}

func TestAMoveIsRecognisedHoweverLateTheNextTick(t *testing.T) {
	eachWayToMove(t, func(b bench, files []string, move moving) {
		move(b, files[0], "new.md")
		b.outgoingAfter(time.Minute)
		b.wantMoves([2]string{files[0], "new.md"}, [2]string{"new.md", files[0]})
	})
}

func TestANoteThatMovesOnNeverVanishesElsewhere(t *testing.T) {
	eachWayToMove(t, func(b bench, files []string, move moving) {
		move(b, files[0], "new.md")
		b.outgoingAfter(settle.Grace)
		move(b, "new.md", "newer.md")
		sent := b.outgoingAfter(settle.Grace / 2)
		if slices.Contains(sent, files[0]) != slices.ContainsFunc(sent, func(file string) bool { return file != files[0] }) {
			b.t.Errorf("a push sends half of a move: %q", sent)
		}
		b.outgoingAfter(settle.Grace / 2)
		b.wantMoves([2]string{files[0], "newer.md"}, [2]string{"newer.md", files[0]})
	})
}

func TestAMoveStandsThoughItsOldNameGetsTheSameTextAgain(t *testing.T) {
	b, files := twentyNotes(t)
	move := movings["ThroughTheMount"]
	move(b, files[0], "copy.md")
	b.save("staged", files[0]+"\n")
	move(b, "staged", files[0])
	b.wantMoves([2]string{"copy.md", files[0]})
}

func TestAMoveNamesTheOriginThatOtherMachinesKnow(t *testing.T) {
	ways := maps.Clone(movings)
	ways["ByTheTool"] = func(b bench, from, to string) {
		_, err := b.Move(Edit{Path: from}, to)
		b.ok(err)
	}
	for name, c := range map[string]struct {
		moves [][2]string
		want  string // where last.md came from
	}{
		"ThreeMoves":              {[][2]string{{"00.md", "a.md"}, {"a.md", "b.md"}, {"b.md", "last.md"}}, "00.md"},
		"ANameUsedBefore":         {[][2]string{{"01.md", "a.md"}, {"a.md", "b.md"}, {"00.md", "a.md"}, {"a.md", "last.md"}}, "00.md"},
		"ANameUsedAfter":          {[][2]string{{"00.md", "a.md"}, {"a.md", "last.md"}, {"01.md", "a.md"}}, "00.md"},
		"ThereAndBackAndThenAway": {[][2]string{{"00.md", "a.md"}, {"a.md", "00.md"}, {"00.md", "last.md"}}, "00.md"},
	} {
		for way, move := range ways {
			t.Run(name+way, func(t *testing.T) {
				b, _ := twentyNotes(t)
				for _, m := range c.moves {
					move(b, m[0], m[1])
					b.outgoingAfter(settle.Grace)
				}
				_, err := b.Write(Edit{Path: "last.md"}, []byte("edited\n"))
				b.ok(err)
				out, err := b.Link().Outgoing()
				b.ok(err)
				if !slices.ContainsFunc(out, func(o ledger.Entry) bool { return o.Path == "last.md" && o.Move == c.want }) {
					t.Errorf("a push does not send last.md as moved from %s:\n%+v", c.want, out)
				}
			})
		}
	}
}

func TestTwoMovesInOneGraceAreOneMoveWhateverTheNames(t *testing.T) {
	for _, middle := range []string{"+first.md", "last.md"} {
		t.Run(middle, func(t *testing.T) {
			eachWayToMove(t, func(b bench, files []string, move moving) {
				move(b, files[0], middle)
				b.outgoingAfter(settle.Grace / 2)
				move(b, middle, "end.md")
				b.outgoingAfter(settle.Grace)
				b.wantMoves([2]string{files[0], "end.md"}, [2]string{"end.md", files[0]})
			})
		})
	}
}

func TestAMoveThroughANameThatOthersOnceHadLeavesItOut(t *testing.T) {
	eachWayToMove(t, func(b bench, files []string, move moving) {
		move(b, files[1], "elsewhere.md")
		b.publish()
		move(b, files[0], files[1])
		b.outgoingAfter(settle.Grace)
		move(b, files[1], "end.md")
		b.outgoingAfter(settle.Grace)
		b.wantMoves([2]string{files[0], "end.md"}, [2]string{"end.md", files[0]})
	})
}

func TestANoteDeletedUnderANameThatOthersOnceHadIsSentAsDeleted(t *testing.T) {
	b, files := twentyNotes(t)
	move := movings["ThroughTheMount"]
	move(b, files[1], "elsewhere.md")
	b.publish()
	move(b, files[0], files[1])
	b.outgoingAfter(settle.Grace)
	losings["RemovedThroughTheMount"](b, files[1])
	b.outgoingAfter(settle.Grace)
	b.wantMoves([2]string{files[0], ""})
}

func TestAMovedNoteThatLosesAConflictIsSentAsDeleted(t *testing.T) {
	for _, choice := range []Choice{KeepMine, TakeTheirs} {
		b, files := twentyNotes(t)
		_, _, err := b.Import(files[1], "import", []byte("another version\n"))
		b.ok(err)
		b.settle()
		b.publish()
		movings["ThroughTheMount"](b, files[0], files[1])
		b.outgoingAfter(settle.Grace)
		_, err = b.Resolve(Edit{Path: files[1]}, choice)
		b.ok(err)
		b.outgoingAfter(settle.Grace)
		if choice == KeepMine {
			b.wantMoves([2]string{files[0], files[1]}, [2]string{files[1], files[0]})
		} else {
			b.wantMoves([2]string{files[0], ""}, [2]string{files[1], ""})
		}
	}
}

func TestANoteMovedThereAndBackIsSentAsEdited(t *testing.T) {
	eachWayToMove(t, func(b bench, files []string, move moving) {
		move(b, files[0], "away.md")
		b.outgoingAfter(settle.Grace)
		move(b, "away.md", files[0])
		b.outgoingAfter(settle.Grace)
		_, err := b.Write(Edit{Path: files[0]}, []byte("edited\n"))
		b.ok(err)
		b.wantMoves([2]string{files[0], ""})
	})
}

func TestScansDoNotProlongAMove(t *testing.T) {
	b, files := twentyNotes(t)
	movings["FoundLater"](b, files[0], "new.md")
	b.outgoingAfter(settle.Grace / 2)
	b.ok(b.Scan())
	b.outgoingAfter(settle.Grace / 2)
	b.wantMoves([2]string{files[0], "new.md"}, [2]string{"new.md", files[0]})
}

func TestMovesAreRecognisedAfterAMountDiesInTheirGrace(t *testing.T) {
	b, files := twentyNotes(t)
	b.ok(b.Attach(func([]string) {}))
	var left, arrived [][2]string
	for _, file := range files {
		movings["ThroughTheMount"](b, file, "moved-"+file)
		left, arrived = append(left, [2]string{file, "moved-" + file}), append(arrived, [2]string{"moved-" + file, file})
	}
	b.outgoingAfter(settle.Grace / 2)
	var err error
	b.Replica, err = Open(b.parts)
	b.ok(err)
	b.outgoingAfter(time.Hour)
	b.settle()
	b.wantMoves(append(left, arrived...)...)
}

func TestACopyFromBeforeAMountDiedIsNoMove(t *testing.T) {
	b, files := twentyNotes(t)
	b.ok(b.Attach(func([]string) {}))
	b.save("copy.md", files[0]+"\n")
	b.settle()
	var err error
	b.Replica, err = Open(b.parts)
	b.ok(err)
	losings["RemovedUnseen"](b, files[0])
	b.settle()
	b.wantMoves([2]string{files[0], ""}, [2]string{"copy.md", ""})
}
