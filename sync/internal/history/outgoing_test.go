package history_test

import (
	"testing"

	"ohmem/sync/internal/note"
)

func TestOnlyTipsArePublishedAndMovesAsOtherMachinesKnowThem(t *testing.T) {
	check(t, func(v *vault) string {
		return join(v.outgoing(), " ", func(rev note.Revision) string {
			return when(rev.Path != "n.md", stem(rev.Path)+"/") + spell(rev.ID) +
				when(len(rev.Parents) > 0, "<"+spell(rev.Parents...)) + when(len(rev.Supersedes) > 0, "~"+spell(rev.Supersedes...)) +
				when(rev.HasBody(), "="+letters(v.bodies[rev.Body])) + when(rev.Move != "", ">"+stem(rev.Move))
		})
	}, []row{
		{"an edit", "a=p +b<a=q", "b<a=q"},
		{"earlier drafts are only named", "a=p +b<a=q +c<b=r +d<c=s", "d<a~c,b=s"},
		{"so are those of a new note", "+a=p +b<a=q", "b~a=q"},
		{"and a deletion that did not last", "a=p +b<a +c<b=q", "c<a~b=q"},
		{"a resolution", "a=p +b<a=q c<a=r +d<c,b=s:resolution", "d<c,a~b=s"},

		{"a move", "a=p +z/b=p>n +c<a>z", "c<a>z z/b=p>n"},
		{"a move and an edit", "a=p +z/b=p>n +c<a>z +z/d<b=q", "c<a>z z/d~b=q>n"},
		{"a name on the way is left out", "a=p +y/b=p>n +c<a>y +z/d=p>y +y/e<b>z", "c<a>z z/d=p>n"},
		{"even if it is in conflict", "a=p +y/b=p>n +c<a>y y/f=q +z/d=p>y +y/e<b>z", "c<a>z z/d=p>n"},
		{"a move and a deletion are a deletion", "a=p +z/b=p>n +c<a>z +z/d<b", "c<a"},
		{"the old name is used again", "a=p +z/b=p>n +c<a>z +d<c=q", "c<a>z d<c=q z/b=p>n"},
		{"with drafts on either side", "a=p +b<a=q +z/c=q>n +d<b>z +e<d=r +f<e=s", "d<a~b>z f<d~e=s z/c=q>n"},
		{"there and back is nothing", "a=p +z/b=p>n +c<a>z +d<c=p>z +z/e<b>n", ""},
		{"or only an edit", "a=p +z/b=p>n +c<a>z +d<c=p>z +z/e<b>n +f<d=q", "f<a~d,c=q"},
		{"back from a published move is a move", "a=p z/b=p>n c<a>z +d<c=p>z +z/e<b>n", "d<c=p>z z/e<b>n"},
	})
}
