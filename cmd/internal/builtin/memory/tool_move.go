package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ohmem/cmd/internal/builtin/links"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
	"ohmem/sync/hint"
)

func (t tool) move(_ context.Context, r request) (string, error) {
	if r.Path == "" {
		return "", ops.Invalid("the memory directory itself cannot be moved")
	}
	tree, m := t.tree(), links.Move{From: r.Path, To: r.To}
	for _, other := range t.Vault.OtherFiles() {
		tree.Others = append(tree.Others, other.Path)
	}
	broken := brokenLinks(tree.Broken(m)) // while the notes can still be read at their old paths
	if notes := inside(r.Path, tree.Notes); len(notes) > 0 {
		text, err := t.moveFolder(r, notes)
		if err != nil {
			return "", err
		}
		return text + leftBehind(inside(r.Path, tree.Others)) + broken, nil
	}
	if !sync.IsNote(r.Path) && !sync.IsSibling(r.Path) {
		return "", ops.WithHint(fmt.Errorf("%s is neither a note nor a folder with notes", note.Name(r.Path)), "list shows the notes")
	}
	rev, err := t.Vault.Move(r.edit(), r.To)
	if err != nil {
		return "", err
	}
	return t.changed(r, "Moved "+note.Name(r.Path)+" to", rev) + broken, nil
}

// inside returns the paths that lie below a folder.
func inside(folder string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		return !strings.HasPrefix(norm.NFC.String(p), norm.NFC.String(folder)+"/")
	})
}

func brokenLinks(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return fmt.Sprintf("This broke links that you need to fix in %s: %s\n", views.Count(len(notes), "note"), someOf(notes))
}

func leftBehind(files []string) string {
	if len(files) == 0 {
		return ""
	}
	return "Only notes move, so these stay where they were: " + someOf(files) + "\n"
}

func (t tool) moveFolder(r request, notes []string) (string, error) {
	m := links.Move{From: r.Path, To: r.To}
	if err := cmp.Or(checkFolderRequest(r), checkSettled(m, notes, t.Vault.Status()), t.checkPaths(m, notes)); err != nil {
		return "", ops.WithHint(fmt.Errorf("nothing was moved: %w", err), "%s", hint.Of(err))
	}
	var warnings string
	for i, from := range notes {
		r.Path = from
		rev, err := t.Vault.Move(r.edit(), m.Apply(from))
		if err != nil {
			return "", ops.WithHint(fmt.Errorf("stopped after moving %d of %s: %w", i, views.Count(len(notes), "note"), err), "repeat the move for the rest")
		}
		warnings += t.loadWarning(rev)
	}
	return fmt.Sprintf("Moved %s from %s/ to %s/\n%s", views.Count(len(notes), "note"), note.Name(m.From), note.Name(path.Clean(m.To)), warnings), nil
}

const longestFileName = 255 // bytes

func hasLongPart(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return len(name) > longestFileName })
}

func checkFolderRequest(r request) error {
	switch {
	case r.Revision != "":
		return ops.Invalid("%s is a folder, which has no revision", note.Name(r.Path))
	case !canHoldNotes(r.To):
		return ops.Invalid("%s is hidden, or outside the memory directory", note.Name(r.To))
	case len(inside(r.Path, []string{r.To + "/"})) > 0:
		return ops.Invalid("%s cannot be moved into itself", note.Name(r.Path))
	case sync.IsNote(r.To) && !sync.IsNote(r.Path):
		return ops.Invalid("%s is a folder, and %s is the name of a note", note.Name(r.Path), note.Name(r.To))
	case hasLongPart(r.To):
		return ops.Invalid("a folder's name can have at most %d bytes", longestFileName)
	}
	return nil
}

// outOfStep are the holds under which a note's file is not what the vault has recorded.
var outOfStep = []sync.HoldReason{sync.HoldTooLarge, sync.HoldMissingBody, sync.HoldUnwritable, sync.HoldUnreadable, sync.HoldSameName, sync.HoldOpen}

// checkSettled refuses what would leave a part of the folder behind, as a conflict stays at its old name.
func checkSettled(m links.Move, notes []string, s sync.Status) error {
	conflicts := inside(m.From, s.Conflicts)
	for _, from := range notes {
		if to := m.Apply(from); slices.Contains(s.Conflicts, to) {
			conflicts = append(conflicts, to)
		}
	}
	if len(conflicts) > 0 {
		return ops.WithHint(fmt.Errorf("there is an unresolved conflict in %s", someOf(conflicts)), "resolve it, then move the folder")
	}
	for _, h := range s.Held {
		if slices.Contains(outOfStep, h.Reason) && len(inside(m.From, []string{h.Path})) > 0 {
			return ops.WithHint(fmt.Errorf("%s is held back from sync: %s", note.Name(h.Path), note.Line(h.Detail, longestHold)), "%s", h.Hint)
		}
	}
	return nil
}

func (t tool) checkPaths(m links.Move, notes []string) error {
	var taken []string
	for _, from := range notes {
		_, blocked := t.probe(from)
		exists, err := t.probe(m.Apply(from))
		if err := cmp.Or(blocked, err); err != nil {
			return err
		}
		if exists {
			taken = append(taken, m.Apply(from))
		}
	}
	if len(taken) > 0 {
		return ops.WithHint(fmt.Errorf("a note already exists at %s", someOf(taken)), "choose another folder, or move those notes first")
	}
	return nil
}

// probe has the vault make every check that it would before changing a path. Moving a note onto itself
// always fails, since the path would have to be both free and in use, and the error tells which it is.
func (n notes) probe(path string) (exists bool, obstacle error) {
	_, err := n.Vault.Move(sync.Edit{Path: path}, path)
	if exists = errors.Is(err, fs.ErrExist); exists || errors.Is(err, fs.ErrNotExist) {
		return exists, nil
	}
	return false, err
}
