package engine

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
)

func TestForgetNamesAndRemovesMoreOrphansThanOneEntryHolds(t *testing.T) {
	a, b, home := pair(t)
	folder := filepath.Join(remoteDir(home), string(manifest.BodyFolder("a.md")))
	for range note.MaxLinks + 1 {
		check(t, os.WriteFile(filepath.Join(folder, note.NewID().String()+".md"), []byte("secret\n"), 0o600))
	}
	_, err := a.Forget(t.Context(), "a.md", "test")
	check(t, err)
	left, err := os.ReadDir(folder)
	check(t, err)
	equal(t, len(left), 1)

	b.sync()
	equal(t, b.file("a.md"), "one\n")
	entries, err := b.Replica.Lost(func(note.ID) bool { return false })
	check(t, err)
	equal(t, len(entries), 3)
	equal(t, len(entries[1].Supersedes)+len(entries[2].Supersedes), note.MaxLinks+1)
}

func TestResumeSendsAgainWhatAPurgeTookForAnOrphan(t *testing.T) {
	a, b, home := pair(t)
	restore := snapshot(t, home)
	a.save("a.md", "two\n")
	a.sync()
	restore()
	a.once("swap", func(ctx context.Context, swap func() error) error {
		_, err := b.Forget(ctx, "a.md", "test")
		check(t, err)
		return swap()
	})
	a.fails(Options{Resume: true}, nil, Idle)
	b.sync()
	equal(t, b.file("a.md"), "two\n")
}
