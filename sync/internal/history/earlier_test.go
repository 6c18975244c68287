package history_test

import (
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
)

func TestPreviousIsWhatTheFileHeldBeforeItsPresentText(t *testing.T) {
	check(t, func(v *vault) string {
		rev, ok := v.Previous()
		return when(ok, "was "+spell(rev.ID))
	}, []row{
		{"a new note", "a=p", ""},
		{"an edit", "a=p b<a=q +c<b=r", "was b"},
		{"equal text is passed over", "a=p b<a=q c<b=q", "was a"},
		{"a deletion", "a=p +b<a", "was a"},
		{"a return", "a=p b<a c<b=p", "was b"},
		{"a merge goes back to this machine's side", "a=p +b<a=q c<a=r +d<c,b=qr:merge", "was b"},
		{"so does taking theirs", "a=p +b<a=q c<a=r +d<c,b=r:resolution", "was b"},
	})
}

func TestBeforeLossIsTheLastTextOfEachVersionThatWent(t *testing.T) {
	lost, wiped := hold.Loss{At: minute(9)}, hold.Loss{At: minute(9), Held: true}
	for _, test := range []struct {
		name, history string
		loss          hold.Loss
		want          string
	}{
		{"deleted elsewhere", "a=p b<a=q c<b", hold.Loss{}, "b"},
		{"emptied", "a=p +b<a=", lost, "a"},
		{"emptied and then deleted", "a=p +b<a= +c<b", lost, "a"},
		{"an empty note deleted", "a= +b<a", lost, "a"},
		{"deleted with its sibling", "a=p b<a=q c<a=r +d<b,c:resolution", lost, "b,c"},
		{"wiped with its sibling", "a=p b<a=q c<a=r +d<b +e<d,c", wiped, "c,b"},
		{"not what a version had replaced", "a=p b<a c<a=q +d<c,b:resolution", lost, "c"},
		{"nor what was forgotten", "a=p b<a c:purge", hold.Loss{}, ""},
	} {
		if got := spellAll(newVault(t, test.history).BeforeLoss(test.loss)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAtIsWhatTheNoteWasAtMinuteThree(t *testing.T) {
	check(t, func(v *vault) string { return spell(v.At(minute(3)).ID) }, []row{
		{"not yet made", "x/a=p x/b<a=q x/c<b=r d=p", ""},
		{"unchanged since", "a=p b<a=q", "b"},
		{"made at that moment", "a=p b<a=q c<b=r d<c=s", "c"},
		{"deleted then", "a=p b<a=q c<b d<c=s", "c"},
		{"this machine's side of a conflict", "a=p +b<a=q c<a=r +d<c,b=s", "b"},
		{"or else the later one", "a=p b<a=q c<a=r d<b,c=s", "c"},
		{"not an ancestor of it", "+a=p a=p b<a=q c<a=r d<c,b=s", "b"},
	})
}

func TestTextExpiresOnceReplacedBeforeMinuteFourUnlessItMayBeNeeded(t *testing.T) {
	check(t, func(v *vault) string {
		return join(v.Ages(minute(4)), " ", func(a history.Aged) string {
			return spell(a.ID) + when(a.Head, ":head") + when(a.Expired, ":expired")
		})
	}, []row{
		{"an old head", "a=p", "a:head"},
		{"replaced before, and at that moment", "a=p b<a=q c<b=r d<c=s", "d:head c b:expired a:expired"},
		{"a deleted note", "a=p b<a", "a:expired"},
		{"a conflict", "a=p b<a=q c<a=r", "c:head b:head a"},
		{"one that is settled only here", "a=p b<a=q c<a=r +d<b,c=s", "d:head c:head b:head a"},
		{"what a draft started from", "a=p +b<a=q c<a=q", "c:head b:head a"},
		{"old drafts", "a=p +b<a=q +c<b=r", "c:head b:expired a:head"},
		{"forgotten text, however new", "a=p b<a=q c<b=r d<c=s e:purge f<d=t", "f:head d c:expired b:expired a:expired"},
	})
}
