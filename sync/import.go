package sync

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
)

// Imported says what became of each file of a folder.
type Imported struct {
	Added      []string    `json:"added"`
	Conflicts  []string    `json:"conflicts"`  // a different note has the name, and now both are kept
	Unchanged  []string    `json:"unchanged"`  // the note, or a sibling of it, has this text
	Superseded []string    `json:"superseded"` // the note once had this text, and what was done to it since is not undone
	Skipped    []Held      `json:"skipped"`
	OtherFiles []OtherFile `json:"other_files"` // a symlink to a note is imported as that note
}

// Import copies in the notes of a folder, while sync is paused. It overwrites nothing, and importing
// the same notes again changes nothing.
func (v *Vault) Import(ctx context.Context, folder fs.FS, program string) (Imported, error) {
	var result Imported
	err := v.engine.Migrate(ctx, func() error {
		err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil && path == ".":
				return err
			case err != nil:
				result.skip(path, HoldUnreadable, err.Error(), "fix the cause, and import again")
			case path == ".", entry.IsDir() && note.IsVisible(path):
			case note.IsMarkdown(path):
				v.importFile(folder, path, program, &result)
			default:
				result.OtherFiles = appendOther(result.OtherFiles, path, entry.Type())
				if entry.IsDir() {
					return fs.SkipDir
				}
			}
			return ctx.Err()
		})
		_, unrecorded := v.replica.Settle()
		result.skipUnwritten(v.replica.Summary().Held)
		return errors.Join(err, unrecorded)
	})
	return result, err
}

func (v *Vault) importFile(folder fs.FS, path, program string, result *Imported) {
	body, err := readNote(folder, path)
	switch {
	case err != nil:
		result.skip(path, HoldUnreadable, err.Error(), "fix the cause, and import again")
		return
	case len(body) > MaxNoteSize:
		result.skip(path, HoldTooLarge, "over the limit of 1 MiB for a note", "split it, and import again")
		return
	case note.IsSibling(path):
		result.skip(path, HoldUnwritable, "its name ends in .conflict.md, which is reserved", "rename it, and import again")
		return
	}
	switch added, clash, err := v.replica.Import(path, program, body); {
	case errors.Is(err, replica.ErrSuperseded):
		result.Superseded = append(result.Superseded, path)
	case err != nil:
		result.skip(path, HoldUnwritable, err.Error(), "fix the cause, and import again")
	case clash:
		result.Conflicts = append(result.Conflicts, path)
	case added:
		result.Added = append(result.Added, path)
	default:
		result.Unchanged = append(result.Unchanged, path)
	}
}

// readNote reads little beyond the limit, and opens nothing that could block.
func readNote(folder fs.FS, path string) ([]byte, error) {
	if info, err := fs.Stat(folder, path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxNoteSize+1))
}

// skipUnwritten takes back the notes that were added, and whose files the disk then refused.
func (i *Imported) skipUnwritten(held []hold.Held) {
	for _, h := range held {
		if at := slices.Index(i.Added, h.Path); h.Reason == hold.Unwritable && at >= 0 {
			i.Added = slices.Delete(i.Added, at, at+1)
			i.skip(h.Path, HoldUnwritable, "recorded but not written: "+h.Detail, h.Hint)
		}
	}
}

func (i *Imported) skip(path string, reason HoldReason, detail, next string) {
	i.Skipped = append(i.Skipped, Held{Path: path, Reason: reason, Detail: detail, Hint: next})
}
