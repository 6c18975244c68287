package builtin_test

import (
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
)

func TestAButtonForDroppedLinesSettlesNothingElse(t *testing.T) {
	m, other := builtintest.Pair(t)
	builtintest.Drop(m, other, "a.md", "kept\nlost\n", "kept\n")
	seen := string(m.Vault.Status().Dropped[0].Revision)
	choose := func(choice string) error {
		_, err := m.Client.Act(t.Context(), "memory", "resolve-dropped", plugin.Params{"path": "a.md", "choice": choice, "seen": seen})
		return err
	}

	other.Save("a.md", "kept\nlost\nlater\n")
	builtintest.Sync(other, m)
	if choose("mine") == nil {
		t.Error("the button settled a conflict that came later")
	}
	m.Remove("a.conflict.md")
	if err := choose("merge"); err != nil {
		t.Fatal(err)
	}
	if choose("merge") == nil {
		t.Error("the button worked twice")
	}
	m.Want("a.md", "kept\nlost\n")
}
