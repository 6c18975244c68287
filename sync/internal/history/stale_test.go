package history_test

import (
	"testing"

	"ohmem/sync/internal/seen"
)

func TestAWriterIsStaleIfTheFileHasGainedSomethingSinceItsRead(t *testing.T) {
	check(t, func(v *vault) string { return spell(v.StaleParent(id("a"))) }, []row{
		{"no change", "a=p", ""},
		{"an edit", "a=p b<a=q", "a"},
		{"the same text again", "a=p b<a=q c<b=p", ""},
		{"a deletion", "a=p b<a", ""},
		{"a move", "a=p b<a>z", "a"},
		{"an unknown revision", "b=q", ""},
	})
}

func TestASaveFromAnOldReadDescendsFromItUnlessItHasTheNewerChanges(t *testing.T) {
	for _, test := range []struct{ name, history, read, saved, want string }{
		{"no old read", "a=pq b<a=pqr", "", "opq", "b"},
		{"it lacks the new line", "a=pq b<a=pqr", "a", "opq", "a"},
		{"it has the new line", "a=pq b<a=pqr", "a", "opqr", "b"},
		{"it keeps a removed line", "a=pqr b<a=pq", "a", "opqr", "a"},
		{"it clashes", "a=pqr b<a=pxr", "a", "pyr", "a"},
		{"the note has moved", "a=pq b<a>z", "a", "opq", "a"},
	} {
		v := newVault(t, test.history)
		if got := spell(v.ParentOf(text(test.saved), seen.Basis{Rev: id(test.read)}, v.File().Rev)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAFragmentOrASaveMadeFromOneDescendsFromNothingIfItLacksLines(t *testing.T) {
	for _, test := range []struct {
		name, history, saved string
		basis                seen.Basis
		want                 string
	}{
		{"it has every line", "a=pq b<a=pqr", "pqrs", seen.Basis{Torn: true}, "b"},
		{"it has those of the text that was opened", "a=pq b<a=pqr", "pqs", seen.Basis{Torn: true}, "a"},
		{"it has only those of the present text", "a=pq b<a=r", "prs", seen.Basis{Torn: true}, ""},
		{"it was made from nothing", "a=pq b<a=pqr", "s", seen.Basis{Torn: true}, ""},
		{"a worker takes one line", "a=pq", "q", seen.Basis{Torn: true}, "a"},
		{"a writer has yet to write one", "a=pq", "p", seen.Basis{Partial: true}, ""},
	} {
		v := newVault(t, test.history)
		test.basis.Rev = id("a")
		if got := spell(v.ParentOf(text(test.saved), test.basis, v.File().Rev)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
