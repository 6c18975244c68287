package history_test

import (
	"errors"
	"slices"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

const declined = "(declined)"

// merged returns the merge of the versions of n.md, after NAME/ if it goes to another note.
func (v *vault) merged(asked bool) string {
	o, err := v.Merge(v.Versions(), asked)
	switch {
	case errors.Is(err, history.ErrConflict):
		return declined
	case err != nil:
		return err.Error()
	case o.Moved != nil:
		return stem(o.Moved.Path()) + "/" + letters(o.Body)
	}
	return letters(o.Body)
}

func TestVersionsAreMergedAgainstWhatTheyStartedFrom(t *testing.T) {
	for _, test := range []struct{ name, history, unasked, asked string }{
		{"different lines", "a=pq b<a=opq +c<a=pqr", "opqr", "opqr"},
		{"three versions", "a=pr b<a=opr c<a=pqr +d<a=prs", "opqrs", "opqrs"},
		{"the nearest ancestor counts", "a=p b<a=pq c<b=p +d<b=opq", "op", "op"},
		{"several are merged first", "a=p b<a=op c<a=pq d<b,c=pq e<b,c=op", "p", "p"},
		{"the same line", "a=pqr b<a=pxr +c<a=pyr", declined, declined},
		{"no common past", "a=pq +b=pr", declined, "pqr"},
		{"an ancestor that was never published", "a=p c<a~b=opq d<a~b=pqr", declined, declined},
		{"a deletion", "a=pq b<a +c<a=pqr", declined, declined},
		{"deleted and begun again", "a=pq b<a c<b=opq +d<a=pqr", declined, "opqr"},
		{"deleted and restored", "a=pq b<a c<b=pq:restore +d<a=pqr", "pqr", "pqr"},
		{"restored to a text that the log skips", "a=pq b<a~x c<b=opq:restore +d<a=pqr", declined, "opqr"},

		{"a move", "a=pq b<a>z z/c=pq>n +d<a=pqr", "z/pqr", "z/pqr"},
		{"a move and an edit", "a=pq b<a>z z/c=pq>n z/d<c=opq +e<a=pqr", "z/opqr", "z/opqr"},
		{"a move made here", "a=pq +z/b=pq>n +c<a>z d<a=pqr", "z/pqr", "z/pqr"},
		{"a move against two edits", "a=pq b<a>z z/c=pq>n d<a=opq +e<a=pqr", declined, declined},
		{"moves to two names", "a=pq b<a>y y/c=pq>n d<a>z z/e=pq>n +f<a=pqr", declined, declined},
		{"a conflict under the new name", "a=pq b<a>z z/c=pq>n z/d=s +e<a=pqr", declined, declined},
		{"the new name was given to other text", "a=pq b<a>z z/c=pq>n z/d<c z/e<d=opq +f<a=pqr", declined, declined},
		{"another note was moved over it", "a=pq x/b=opq x/c<b>n d<a=opq>x +e<a=pqr", declined, declined},
		{"a second note came from the old name", "a=pq b<a>z z/c=pq>n z/d<c=opq>n +e<a=pqr", declined, declined},
		{"a new note has the old name", "a=pq b<a>z z/c=pq>n d<b=opq +e<a=pqr", declined, declined},
		{"a move before they parted", "x/a=pq x/b<a>n c=pq>x d<c=opq +e<c=pqr", "opqr", "opqr"},
	} {
		t.Run(test.name, func(t *testing.T) {
			v := newVault(t, test.history)
			if unasked, asked := v.merged(false), v.merged(true); unasked != test.unasked || asked != test.asked {
				t.Errorf("got %q unasked and %q asked, want %q and %q", unasked, asked, test.unasked, test.asked)
			}
		})
	}
}

func TestAMergeAsksForAMissingBaseUnlessItWasForgotten(t *testing.T) {
	v := newVault(t, "a=pq b<a=opq c<a=pqr")
	delete(v.bodies, note.Sum(text("pq")))
	o, err := v.Merge(v.Versions(), true)
	if missing, _ := errors.AsType[history.Missing](err); spellAll(history.Version(missing)) != "a" || o.Final {
		t.Errorf("got %v, final: %v", err, o.Final)
	}
	if o, err = v.play("d:purge").Merge(v.Versions(), true); !errors.Is(err, history.ErrConflict) || !o.Final {
		t.Errorf("after a purge got %v, final: %v", err, o.Final)
	}
}

func TestAnAutomaticMergeHasTheIDThatTheFormatGives(t *testing.T) {
	for _, test := range []struct{ name, history, program, path, parents string }{
		{"two edits", "a=pq b<a=opq c<a=pqr", "", "n.md", "b,c"},
		{"in the other order", "a=pq c<a=pqr b<a=opq", "", "n.md", "b,c"},
		{"across a move", "a=pq b<a>z z/c=opq>n d<a=pqr", "", "z.md", "b,c,d"},
		{"but not one that was asked for", "a=pq b<a=opq c<a=pqr", "ohmem", "n.md", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			v, body, want := newVault(t, test.history), note.Sum(text("opqr")), id("new")
			if test.parents != "" {
				var data []byte
				for _, parent := range ids(test.parents) {
					data = append(data, parent[:]...)
				}
				sum := note.Sum(slices.Concat(data, body[:]))
				want = note.ID(sum[:16])
			}
			o, err := v.Merge(v.Versions(), false)
			if err != nil {
				t.Fatal(err)
			}
			v.RecordMerge(o, test.program)
			if heads := v.edit(test.path).Heads(); len(heads) != 1 || heads[0].ID != want || heads.Body() != body || v.InConflict() {
				t.Errorf("got the heads %v, want %v; in conflict: %v", heads.IDs(), want, v.InConflict())
			}
		})
	}
}
