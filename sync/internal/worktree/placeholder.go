package worktree

import (
	"errors"
	"io/fs"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// Where Claude Code finds no MEMORY.md it makes one up, and each machine's would conflict with the others'.
// An empty file stops that. So an empty MEMORY.md that is not a note's file is a placeholder: it is never
// captured, and check-out replaces it as it would a baseline. Once it has text it is a note like any other.

const placeholderPath = "MEMORY.md"

// placeholder returns the file at a path if that is the placeholder, and otherwise the zero Baseline.
func (t *Tree) placeholder(path string) history.Baseline {
	if path != placeholderPath || t.ledger.Record(path).File().Exists() {
		return history.Baseline{}
	}
	stat, there := t.regular(path)
	if !there || stat.Size > 0 {
		return history.Baseline{}
	}
	return history.Baseline{Path: path, Body: note.Sum(nil), Stat: stat}
}

// overlookPlaceholder turns a sighting of the placeholder into that of no file.
func overlookPlaceholder(found sighting, was history.Baseline, c change) sighting {
	if found.Path == placeholderPath && found.Body == note.Sum(nil) && !was.Exists() && c.from == "" {
		return sighting{Baseline: history.Baseline{Path: found.Path, Rev: found.Rev}}
	}
	return found
}

// KeepPlaceholder says whether RenewPlaceholder is to make one. Saying no takes away the one that is there.
func (t *Tree) KeepPlaceholder(keep bool) error {
	t.keepsPlaceholder = keep
	if keep {
		return t.RenewPlaceholder()
	}
	if b := t.placeholder(placeholderPath); !b.Exists() || t.InUse(b) {
		return nil
	}
	defer t.parts.Changed(placeholderPath)
	aside := note.Staged(t.parts.NewID())
	if err := t.moveToUnused(placeholderPath, aside); err != nil {
		return err
	}
	if stat, err := t.dir.Stat(aside); err != nil || stat.Size > 0 || t.dir.BeingWritten(aside) {
		return t.moveToUnused(aside, placeholderPath) // someone saved at the last moment
	}
	return t.dir.Remove(aside)
}

// RenewPlaceholder makes the placeholder if one is kept and the name is free. A note that has just gone
// is captured as deleted first, or it would pass for emptied.
func (t *Tree) RenewPlaceholder() error {
	if !t.keepsPlaceholder || t.ledger.Record(placeholderPath).File().Exists() || t.settler.Unsettled(placeholderPath) {
		return nil
	}
	if _, err := t.dir.Stat(placeholderPath); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := t.dir.Create(placeholderPath, nil, disk.Stat{})
	if err == nil {
		t.parts.Changed(placeholderPath)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
