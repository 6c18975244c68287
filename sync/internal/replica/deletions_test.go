package replica

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/hold"
)

// shown returns the listed deletions of some notes.
func (b bench) shown(files ...string) (shown []Ref) {
	for _, d := range b.Deletions() {
		if slices.Contains(files, d.Path) {
			shown = append(shown, Ref{d.Path, d.ID.String()})
		}
	}
	return shown
}

func (b bench) wantDeletions(want ...string) {
	b.t.Helper()
	var got []string
	for _, d := range b.Deletions() {
		got = append(got, fmt.Sprintf("%s held:%t elsewhere:%t latest:%t", d.Path, d.Held, d.Elsewhere, d.Latest))
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("lists %q, want %q", got, want)
	}
}

func (b bench) wantUndeleted(shown []Ref, want ...string) {
	b.t.Helper()
	facts, err := b.Undelete(shown, "", false)
	b.ok(err)
	var got []string
	for _, f := range facts {
		if got = append(got, f.Path); !f.Matches([]byte(b.read(f.Path))) {
			b.t.Errorf("%s does not hold the revision that was returned", f.Path)
		}
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("brought back %q, want %q", got, want)
	}
}

func (b bench) wantConfirmed(shown []Ref, want ...string) {
	b.t.Helper()
	if got, err := b.ConfirmDeletesOf(shown); err != nil || !slices.Equal(got, want) {
		b.t.Errorf("released %q (%v), want %q", got, err, want)
	}
}

func TestDeletionsSayWhatIsHeldWhatOthersHaveAndWhatWouldReturn(t *testing.T) {
	here, there := disputing(t)
	there.loseInTurn(removeUnseen, []string{"a.md"})
	there.publish(here)
	_, err := here.Move(Edit{Path: "b.md"}, "moved.md")
	here.ok(err)
	here.wantDeletions("a.md held:false elsewhere:false latest:true")

	*here.ahead += 2 * time.Hour
	here.save("new.md", "never published\n")
	here.settle()
	here.loseInTurn(removeUnseen, []string{"c.md"})
	here.wantDeletions("a.md held:false elsewhere:false latest:false") // c.md is in conflict
	here.save("d.md", "d\n")
	here.settle()
	here.loseInTurn(removeUnseen, []string{"moved.md"})
	here.loseInTurn(losings["DeletedByTheTool"], []string{"new.md"})
	*here.ahead += time.Minute
	_, err = here.Write(Edit{Path: "d.md"}, nil)
	here.ok(err)
	here.wantDeletions(
		"d.md held:true elsewhere:false latest:true", "new.md held:false elsewhere:false latest:false",
		"moved.md held:true elsewhere:true latest:true", "c.md held:true elsewhere:true latest:true",
		"a.md held:false elsewhere:false latest:false")
}

func TestUndeleteBringsBackOnlyWhatWasShownAndOnlyOnce(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	own := here.Notes()[2].ID
	here.wipe()
	shown := here.shown("b.md", "c.md", "a.md")
	here.save("a.md", "new, and not yet recorded\n")
	here.wantUndeleted(slices.Concat(shown, shown, []Ref{{"../no.md", ""}}), "b.md", "c.md")
	here.wantUndeleted(shown)
	here.wantFile("a.md", "new, and not yet recorded\n")
	if got := here.Notes()[2].ID; got != own {
		t.Errorf("c.md is at %s, want %s", got, own)
	}
	here.wantUndeleted([]Ref{{"c.md", own.String()}})
	here.wantPublished(there, "a.md")
}

func TestConfirmingPartOfAWipeLeavesTheRestHeld(t *testing.T) {
	b, files := twentyNotes(t)
	b.loseInTurn(removeUnseen, files[:10])
	shown := b.shown(files...)
	b.loseInTurn(removeUnseen, files[10:12])
	b.save(files[0], "new, and not yet recorded\n")
	b.wantConfirmed(shown, files[1:10]...)
	b.wantConfirmed(shown)
	b.restart()
	b.loseInTurn(removeUnseen, files[12:13]) // the wipe may be going on
	b.wantHeld(map[string]hold.Reason{files[10]: hold.Wipe, files[11]: hold.Wipe, files[12]: hold.Wipe})
	if got := b.publish(); !slices.Equal(got, files[:10]) {
		t.Errorf("published %q, want %q", got, files[:10])
	}
	b.wantConfirmed(b.shown(files...), files[10:13]...)
	b.loseInTurn(removeUnseen, files[13:14])
	b.wantHeld(nil)
}

func TestAMoveIntoAWipeWaitsForItsOwnNoteAlone(t *testing.T) {
	here, there := disputing(t)
	here.publish(there)
	for _, file := range []string{"a.md", "b.md"} {
		_, err := here.Move(Edit{Path: file}, "moved-"+file)
		here.ok(err)
	}
	here.wipe()
	here.save("a.md", "another note\n")
	here.wantConfirmed(here.shown("c.md"), "c.md")
	here.wantPublished(there, "c.md")
	here.wantUndeleted(here.shown("moved-b.md"), "moved-b.md")
	here.wantPublished(there, "b.md", "moved-b.md")
	there.wantNames("a.md", "moved-b.md")
	there.wantFile("a.md", "a.md\n")
	here.wantConfirmed(here.shown("moved-a.md"), "moved-a.md")
	here.publish(there)
	there.wantNames("a.md", "moved-b.md")
	there.wantFile("a.md", "another note\n")
}
