package history_test

import (
	"slices"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

func TestHeadsWithOneBodyAreOneVersionAndMoreAreAConflict(t *testing.T) {
	check(t, func(v *vault) string { return v.versions() + when(v.InConflict(), " in conflict") }, []row{
		{"nothing known", "", ""},
		{"serial edits", "a=p b<a=q +c<b=r", "c"},
		{"edits that did not see each other", "a=p c<a=q b<a=r", "c b in conflict"},
		{"equal edits", "a=p b<a=q c<a=r d<a=q", "b,d c in conflict"},
		{"drafts come last", "a=p +b<a=q c<a=r", "c b in conflict"},
		{"all tombstones are equal", "a=p b<a c<a>z", "b,c"},
		{"an empty note is not a deleted one", "a=p b<a= c<a", "b c in conflict"},
		{"a resolution", "a=p b<a=q c<a=r +d<b,c=q:resolution", "d"},
		{"a version that arrives after it", "a=p b<a=q c<a=r +d<b,c=q:resolution e<a=s", "e d in conflict"},
		{"an edit follows every equal head", "a=p b<a=q c<a=q +d<b=r", "d"},
		{"a purge is no head", "a=p b:purge", "a"},
	})
}

func TestARevisionDescendsFromItselfItsParentsAndTheDraftsThatItSkips(t *testing.T) {
	check(t, func(v *vault) string {
		head, _ := v.Revision(id("h"))
		return spell(slices.DeleteFunc(ids("a,b,c,d,h"), func(from note.ID) bool { return !v.Descends(head, from) })...)
	}, []row{
		{"a line", "a=p b<a=q h<b=r c<h=s", "a,b,h"},
		{"a fork", "a=p b<a=q h<a=r", "a,h"},
		{"a merge", "a=p b<a=q c<a=r d<c=s h<b,c=t", "a,b,c,h"},
		{"no common past", "a=p h=p", "h"},
		{"drafts", "a=p +b<a=q +h<b=r", "a,b,h"},
		{"another machine's drafts", "a=p h<a~c,b=q", "a,b,c,h"},
	})
}

func TestThisMachinesSideOfAConflictComesFirst(t *testing.T) {
	check(t, func(v *vault) string {
		_, sides := v.Sides()
		return join(sides, " ", func(s history.Side) string { return s.File + "=" + spell(s.Fact.ID) })
	}, []row{
		{"a writer", "a=p +b<a=q c<a=r d<a=s", "n.md=b n.conflict.md=c n.2.conflict.md=d"},
		{"a bystander", "a=p b<a=q c<a=r", "n.md=b n.conflict.md=c"},
	})
}
