package history_test

import (
	"fmt"
	"strings"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// tips gives each tip as ID<BASES, and says if it is undone or held.
func (v *vault) tips() string {
	return join(v.Tips(), " ", func(t history.Tip) string {
		return spell(t.ID) + "<" + spell(t.Bases...) + when(t.Undone, " undone") + when(t.Hold.Reason != "", " "+string(t.Hold.Reason))
	})
}

func (v *vault) versionsAndPending() string { return v.versions() + when(v.Pending(), " pending") }

func TestATipKnowsItsNearestPublishedAncestors(t *testing.T) {
	check(t, (*vault).tips, []row{
		{"a new note", "+a=p +b<a=q", "b<"},
		{"a run of edits", "a=p b<a=q +c<b=r +d<c=s", "d<b"},
		{"a save from an old read", "a=p +b<a=q +c<a=r", "b<a c<a"},
		{"equal heads", "a=p b<a=q c<a=q +d<b=r", "d<b,c"},
		{"an earlier draft is published", "a=p +b<a=q +c<b=r b<a=q", "c<b"},
		{"a credential is held", "a=p +b<a=pK +c<b=pKq", "c<a credential"},
		{"until it is taken out", "a=p +b<a=pK +c<b=pq", "c<a"},
		{"one that was published is not", "a=K +b<a=Kp", "b<a"},
	})
}

func TestAnAllowedFindingDoesNotHoldTheNextSave(t *testing.T) {
	v := newVault(t, "a=p +b<a=pK")
	if first, again := v.Allow(), v.Allow(); !first || again || v.play("+c<b=pKq").tips() != "c<a" {
		t.Errorf("Allow gave %v and then %v, and the tips are %q", first, again, v.tips())
	}
}

func TestAnUnpublishedEditThatIsUndoneIsNoChange(t *testing.T) {
	check(t, (*vault).versionsAndPending, []row{
		{"an edit", "a=p +b<a=q +c<b=p", "a,c"},
		{"a deletion", "a=p +b<a +c<b=p", "a,c"},
		{"a new note", "+a=p +b<a", "b"},
		{"it yields to another machine's edit", "a=p +b<a=q +c<b=p d<a=r", "d"},
		{"so does giving up drafts", "a=p +b<a=q c<a=r +d<b,c=r:resolution e<c=s", "e"},
		{"but not a choice between published versions", "a=p b<a=q c<a=r +d<b,c=r:resolution", "d pending"},
		{"nor undoing what was published", "a=p b<a=q +c<b=p", "c pending"},
		{"the next edit is a change", "a=p +b<a=q +c<b=p +d<c=r", "d pending"},
		{"the edit is published after all", "a=p +b<a=q +c<b=p b<a=q", "c pending"},
		{"even after the undoing has yielded", "a=p +b<a=q +c<b=p d<a=r b<a=q", "d c pending"},
	})
}

func TestAnEntrySettlesTheDraftsThatItNames(t *testing.T) {
	check(t, (*vault).versionsAndPending, []row{
		{"its own", "a=p +b<a=q b<a=q", "b"},
		{"one that it skips, from a clone", "a=p +b<a=q c<a~b=r", "c"},
		{"a skipped draft that lands late is no head", "a=p c<a~b=r b<a=q", "c"},
		{"nor is one that landed first", "a=p b<a=q c<a~b=r", "c"},
		{"one that a purge names gets a successor", "a=p +b<a=q c~b:purge", "new pending"},
	})
}

func TestIngestReportsNewsAndRefusesAnEntryThatCannotFollow(t *testing.T) {
	var crowd strings.Builder
	for i := range note.MaxLinks {
		fmt.Fprintf(&crowd, "h%d=p ", i)
	}
	for _, test := range []struct{ name, history, entry, want string }{
		{"another machine's edit", "a=p", "b<a=q", "b is news"},
		{"this machine's draft", "a=p +b<a=q", "b<a=q", "b"},
		{"a draft known only by its id", "a=p c<a~b=r", "b<a=q", "b is news"},
		{"a second entry with one id", "a=p b<a=q", "b<a=r", ""},
		{"an unknown parent", "a=p", "c<b=q", "refused"},
		{"a draft for a parent", "a=p +b<a=q", "c<b=r", "refused"},
		{"a purge for a parent", "a=p b:purge", "c<b=q", "refused"},
		{"skipping itself", "a=p", "b<a~b=q", "refused"},
		{"following what skipped it", "a=p c<a~b=r", "b<c=q", "refused"},
		{"a draft's id with other text", "a=p +b<a=q", "b<a=r", "refused"},
		{"the thousandth head", crowd.String(), "b<h0=q", "b is news"},
		{"one more", crowd.String(), "b=q", "refused"},
	} {
		t.Run(test.name, func(t *testing.T) {
			v := newVault(t, test.history)
			before := fmt.Sprint(v.State(), v.Log())
			entry, _ := parse(test.entry)
			rev, news, err := v.Ingest(entry)
			if got := spell(rev.ID) + when(news, " is news") + when(err != nil, "refused"); got != test.want {
				t.Errorf("got %q (%v), want %q", got, err, test.want)
			}
			if rev.ID.IsZero() && fmt.Sprint(v.State(), v.Log()) != before {
				t.Error("an entry that was not taken changed the note")
			}
		})
	}
}

func TestAFileWithoutABaselineAdoptsTheRevisionThatItEquals(t *testing.T) {
	check(t, func(v *vault) string {
		adopted := v.Adopt()
		return v.versionsAndPending() + when(adopted, ", file at "+spell(v.File().Rev))
	}, []row{
		{"the head", "+x=q a=p b<a=q", "b, file at b"},
		{"an earlier revision", "+x=p a=p b<a=q", "b, file at a"},
		{"a head before an equal ancestor", "+x=p a=p b<a=q c<b=p", "c, file at c"},
		{"a note that was deleted since", "+x=p a=p b<a", "b, file at a"},
		{"edits made since follow it", "+x=p +y<x=q a=p", "y pending"},
		{"other text is a rival", "+x=r a=p b<a=q", "b x pending"},
		{"so is a draft with a past", "a=p +x<a=q b<a=q c<b=r", "c x pending"},
		{"nothing is published", "+x=p", "x pending"},
	})
}
