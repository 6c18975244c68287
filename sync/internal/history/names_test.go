package history_test

import (
	"fmt"
	"testing"

	"ohmem/sync/internal/history"
)

func (v *vault) move(from, to string) {
	old, replaced := v.edit(from+".md").Own(), v.edit(to+".md").Own()
	v.play(fmt.Sprintf("+%s/came%d<%s=%s>%s", to, v.minutes, spell(replaced.ID), letters(v.bodies[old.Body]), from))
	v.play(fmt.Sprintf("+%s/went%d<%s>%s", from, v.minutes, spell(old.ID), to))
}

func (v *vault) publish(other *vault) {
	for _, entry := range v.outgoing() {
		v.pull(entry, v.bodies[entry.Body])
		other.pull(entry, v.bodies[entry.Body])
	}
}

func TestAnEditFollowsAMoveOnlyIntoItsOwnNote(t *testing.T) {
	for name, c := range map[string]struct {
		moves [][2]string
		want  map[string]string // what becomes of the edit to n.md, by when the moves are pushed
	}{
		"TwoMoves":            {[][2]string{{"n", "x"}, {"x", "z"}}, map[string]string{"Once": "z/pqr", "AfterEach": "z/pqr"}},
		"NewNameUsedAgain":    {[][2]string{{"n", "x"}, {"x", "z"}, {"o", "x"}}, map[string]string{"Once": "z/pqr", "AfterEach": declined}},
		"OldNameUsedOnTheWay": {[][2]string{{"n", "z"}, {"o", "n"}, {"n", "y"}}, map[string]string{"Once": declined, "AfterEach": declined}},
	} {
		for pushes, want := range c.want {
			t.Run(name+"/"+pushes, func(t *testing.T) {
				mover, editor := newVault(t, "a=pq o/b=s"), newVault(t, "a=pq o/b=s +c<a=pqr")
				for _, m := range c.moves {
					if mover.move(m[0], m[1]); pushes == "AfterEach" {
						mover.publish(editor)
					}
				}
				mover.publish(editor)
				if got := editor.merged(false); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}

func TestATombstoneLeadsToTheNoteThatCarriesItsTextOn(t *testing.T) {
	check(t, func(v *vault) string {
		tombstone, _ := v.Revision(id("b"))
		if to := v.MovedTo(tombstone); to != nil {
			return stem(to.Path())
		}
		return ""
	}, []row{
		{"a deletion", "a=p b<a", ""},
		{"a move", "a=p b<a>y y/c=p>n", "y"},
		{"two moves", "a=p b<a>y y/c=p>n y/d<c>z z/e=p>y", "z"},
		{"there and back", "a=p b<a>y y/c=p>n y/d<c>n e<b=p>y", "n"},
		{"deleted under the new name", "a=p b<a>y y/c=p>n y/d<c", ""},
		{"the new name has not arrived", "a=p b<a>y", ""},
		{"a ring of tombstones", "a=p b<a>y y/c=p y/d<c>n", ""},
		{"a move made here goes on as it did here", "a=p y/c=q +y/d<c=p>n +b<a>y +z/e=p>y +y/f<d>z y/g<c>x x/h=q>y", "z"},
	})
}

func TestNamesAreTheNoteThenItsLaterAndEarlierOnes(t *testing.T) {
	check(t, func(v *vault) string {
		return join(v.Names(), ",", func(n *history.Note) string { return stem(n.Path()) }) + " last " + stem(v.LastName().Path())
	}, []row{
		{"no history", "", "n last n"},
		{"later names", "a=p b<a>y y/c=p>n y/d<c>z z/e=p>y", "n,y,z last z"},
		{"deleted under the last", "a=p b<a>y y/c=p>n y/d<c", "n,y last y"},
		{"earlier names", "x/a=p x/b<a>y y/c=p>x y/d<c>n e=p>y", "n,y,x last n"},
		{"both", "x/a=p x/b<a>n c=p>x d<c>z z/e=p>n", "n,z,x last z"},
		{"there and back", "a=p b<a>y y/c=p>n y/d<c>n e<b=p>y", "n,y last n"},
	})
}

func TestPedigreeFollowsAnEarlierNameOnlyUpToItsMove(t *testing.T) {
	check(t, func(v *vault) string { return spellAll(v.Pedigree()) }, []row{
		{"never moved", "a=p b<a=q x/c=p", "b,a"},
		{"two moves", "x/a=p x/b<a>y y/c=p>x y/d<c>n e=p>y", "e,d,c,b,a"},
		{"the old name used again", "x/a=p x/b<a>n c=p>x x/d<b=q", "c,b,a"},
		{"and moved elsewhere", "x/a=p x/b<a>n c=p>x x/d<b=q x/e<d>z z/f=q>x", "c,b,a"},
		{"there and back lists each once", "a=p b<a>y y/c=p>n y/d<c>n e<b=p>y", "e,d,c,b,a"},
	})
}
