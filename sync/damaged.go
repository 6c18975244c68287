package sync

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/sync/internal/note"
)

// purgeDamagedCaches removes the caches that were set aside and may hold text that a purge forgets. A
// damaged cache cannot be edited, so it goes whole.
func purgeDamagedCaches(state string, purge note.Revision) error {
	entries, err := os.ReadDir(state)
	for _, entry := range entries {
		dir := filepath.Join(state, entry.Name())
		if strings.HasPrefix(entry.Name(), "cache.damaged") && !obeyed(dir, purge) {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return err
}

// obeyed reports whether the cache in dir holds a purge's log entry, and was made or rewritten after the
// purge. A cache that is being rebuilt meets every old purge again, which must not cost the user the
// damaged one.
func obeyed(dir string, purge note.Revision) bool {
	if made, err := os.Stat(filepath.Join(dir, "FORMAT")); err != nil || made.ModTime().Before(purge.Time) {
		return false
	}
	files, _ := os.ReadDir(dir)
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		data, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		return bytes.Contains(data, []byte(purge.ID.String()))
	})
}
