package daemon

import (
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/unsaved"
	"ohmem/sync"
)

func TestForgetRemovesUnsavedTextUnderEveryNameOfTheNote(t *testing.T) {
	m, _ := builtintest.Pair(t)
	m.Save("old.md", "a secret\n")
	builtintest.Sync(m)
	if _, err := m.Vault.Move(sync.Edit{Path: "old.md"}, "new.md"); err != nil {
		t.Fatal(err)
	}
	builtintest.Sync(m)
	h := &holder{Memory: ops.Memory{Vault: m.Vault, State: t.TempDir()}}
	drafts := unsaved.In(h.State)
	for _, subject := range []string{"old.md", "new.md", "other.md"} {
		if err := drafts.Keep(unsaved.Draft{Origin: unsaved.Origin{Subject: subject}}); err != nil {
			t.Fatal(err)
		}
	}
	_, err := forgetNote(t.Context(), h, ForgetRequest{Path: "new.md"})
	if left := drafts.Drafts(); err != nil || len(left) != 1 || left[0].Subject != "other.md" {
		t.Errorf("%v is left, %v", left, err)
	}
}
