package replica

import (
	"maps"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/manifest"
)

// returns are the ways to bring a wipe back.
var returns = map[string]func(*bench){
	"RestoreDeleted": (*bench).restoreDeleted,
	"AfterARestart":  func(b *bench) { b.restart(); b.restoreDeleted(); b.restart() },
	"NoteByNote": func(b *bench) {
		for _, file := range []string{"a.md", "b.md", "c.md"} {
			_, err := b.Restore(Edit{Path: file}, "")
			b.ok(err)
		}
	},
	"InANewDirectory": func(b *bench) {
		b.root = b.t.TempDir()
		dir, err := disk.Open(b.root)
		b.ok(err)
		b.t.Cleanup(func() { _ = dir.Close() })
		b.ok(b.Relocate(dir))
		b.settle()
	},
}

func TestUndoingAWipeBringsAConflictBackAsItWasAndPublishesNothing(t *testing.T) {
	orders := map[string][][]string{
		"AtOnce":       {{"a.md", "b.md", "c.conflict.md", "c.md"}},
		"SiblingStays": {{"a.md", "b.md", "c.md"}},
		"SiblingFirst": {{"c.conflict.md"}, {"a.md", "b.md", "c.md"}},
		"SiblingLast":  {{"a.md", "b.md", "c.md"}, {"c.conflict.md"}},
	}
	ways := map[string]func(bench, string){"Unmounted": removeUnseen, "Mounted": losings["RemovedThroughTheMount"], "Emptied": losings["Emptied"]}
	for order, groups := range orders {
		for way, lose := range ways {
			t.Run(order+"/"+way, func(t *testing.T) {
				here, there := disputing(t)
				here.publish(there)
				mine, theirs := here.standing(), there.standing()
				for _, name := range slices.Sorted(maps.Keys(returns)) {
					t.Log(name)
					here.loseInTurn(lose, groups...)
					returns[name](&here)
					here.wantPublished(there)
					here.wantHeld(nil)
					here.wantStanding(mine)
					there.wantStanding(theirs)
				}
			})
		}
	}
}

func TestUndoingAWipeLeavesAnUnpublishedSideToBePublishedAsItWas(t *testing.T) {
	for name, bringBack := range returns {
		t.Run(name, func(t *testing.T) {
			here, there := disputing(t)
			mine := here.standing()
			here.wipe()
			bringBack(&here)
			here.wantPublished(there, "c.md")
			here.wantStanding(mine)
			there.wantFile("c.md", "theirs\n")
			there.wantFile("c.conflict.md", "mine\n")
		})
	}
}

func TestUndoingAWipeBringsBackThreeVersions(t *testing.T) {
	here, there := disputing(t)
	_, _, err := there.Import("c.md", "", []byte("a third\n"))
	there.ok(err)
	there.publish(here)
	here.publish(there)
	mine, theirs := here.standing(), there.standing()
	here.wipe()
	here.restoreDeleted()
	here.wantPublished(there)
	here.wantSiblings(2)
	here.wantStanding(mine)
	there.wantStanding(theirs)
}

func TestAnEditAfterAWipeIsUndoneSettlesNothing(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	here.wipe()
	here.restoreDeleted()
	here.save("c.md", "mine\nand more\n")
	here.wantPublished(there, "c.md")
	there.wantFile("c.md", "theirs\n")
	there.wantFile("c.conflict.md", "mine\nand more\n")
}

func TestUndoingAWipeYieldsToAResolutionMadeMeanwhile(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	here.wipe()
	_, err := there.Resolve(Edit{Path: "c.md"}, KeepMine)
	there.ok(err)
	there.publish(here)
	here.restoreDeleted()
	here.wantPublished(there)
	here.wantFile("c.md", "theirs\n")
	here.wantStanding(there.standing())
}

func TestUndoingAWipeKeepsAResolutionThatCameLongBefore(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	here.loseInTurn(removeUnseen, []string{"c.conflict.md"})
	*here.ahead += 2 * time.Hour
	here.wipe()
	here.restoreDeleted()
	here.wantPublished(there, "c.md")
	there.wantFile("c.md", "mine\n")
	there.wantSiblings(0)
}

func TestAWithdrawnDeletionThatWasAlreadyOnItsWayLosesNeitherSide(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	here.loseInTurn(removeUnseen, []string{"c.conflict.md", "c.md"})
	out, err := here.Link().Outgoing()
	here.ok(err)
	here.restoreDeleted()
	for _, b := range []bench{here, there} {
		_, err := b.Link().Ingest([]manifest.Entry{out[0].Entry})
		b.ok(err)
	}
	here.wantPublished(there, "c.md", "c.md")
	for _, b := range []bench{here, there} {
		if got := []string{b.read("c.md"), b.read("c.conflict.md")}; !slices.Contains(got, "mine\n") || !slices.Contains(got, "theirs\n") {
			t.Errorf("the sides are %q", got)
		}
	}
}

func TestASaveBeforeAWithdrawnNoteIsWrittenReplacesNeitherSide(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	here.wipe()
	here.ok(here.locked(func() error {
		_, err := here.rewind(undeletion(here.ledger.Record("c.md")), Edit{})
		return err
	}))
	here.save("c.md", "new\n")
	here.settle()
	here.wantFile("c.md", "new\n")
	here.wantSiblings(2)
}
