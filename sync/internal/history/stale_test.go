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
