package memory

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// troubleLength is the room for a cause, and for its next step, in a prompt.
const troubleLength = 500

// Files offers what needs no vault, to a process that cannot reach one: the index, and the tool's
// list, search and read. It changes nothing.
type Files struct {
	Dir  string
	Open func(context.Context) (fs.FS, error)
	Why  error // the vault is out of reach
}

// Plugin returns the registrations that stand in for those of the vault.
func (f Files) Plugin() plugin.Plugin {
	t := tool{}.register()
	t.Call = f.call
	return plugin.Plugin{ID: ID, Tools: []plugin.Tool{t}, Sections: []plugin.Section{{ID: indexID, Render: f.index, Tell: f.tell}}}
}

func (f Files) index(ctx context.Context) (string, error) { return f.tell(ctx, plugin.Turn{}) }

// tell gives the whole index at every turn, since nothing can be remembered of a session.
func (f Files) tell(ctx context.Context, turn plugin.Turn) (string, error) {
	if turn.Moment == plugin.Forgetting {
		return "", nil
	}
	dir, err := f.Open(ctx)
	if err != nil {
		return "", err
	}
	trouble := fmt.Sprintf("- This index is made from the files alone, so it cannot show conflicts or held notes: %s. The `memory` tool can "+
		"list, search and read. To change a note, edit its file. For anything else, tell the user: %s\n",
		note.Line(f.Why.Error(), troubleLength), note.Line(hint.Of(f.Why), troubleLength))
	files := Folder{dir}
	return index.Render(index.Vault{Notes: files.Notes(), Summary: reader{files}.summary, Trouble: trouble, Now: time.Now()}.For(turn)), nil
}

func (f Files) call(ctx context.Context, c plugin.Call) (string, error) {
	r, err := parse(c)
	if err != nil {
		return "", err
	}
	dir, err := f.Open(ctx)
	if err != nil {
		return "", err
	}
	files := Folder{dir}
	if err := r.locate(f.Dir, reader{source: files}.lookUp); err != nil {
		return "", err
	}
	switch {
	case r.Action == "list":
		return reader{files}.list(ctx, r)
	case r.Action == "search":
		return find(ctx, files.Search, r)
	case r.Action == "read" && r.Revision == "":
		return files.read(r)
	}
	return "", hint.With(fmt.Errorf("nothing was done, because ohmem can reach only the files of the notes: %w", f.Why),
		"list, search and read work, and you can change a note by editing its file in %s; for anything else, tell the user: %s", f.Dir, hint.Of(f.Why))
}

// Unavailable is the prompt section for a vault whose process does not run.
func Unavailable(why error) string {
	return fmt.Sprintf("# Memory\n\nThis project's notes are unavailable: %s. Do not touch .oharness/memory/, since that may hang. Tell the user: %s\n",
		note.Line(why.Error(), troubleLength), note.Line(hint.Of(why), troubleLength))
}

// A Folder is a memory directory that is read without its vault.
type Folder struct{ FS fs.FS }

// Notes lists the notes by path, as revisions that have no id. It leaves out what it cannot read.
func (f Folder) Notes() (notes []sync.Revision) {
	_ = fs.WalkDir(f.FS, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err == nil && sync.IsNote(path) {
			if info, err := entry.Info(); err == nil && readable(info) {
				notes = append(notes, sync.Revision{Path: path, Size: info.Size(), Time: info.ModTime(), Local: true})
			}
		}
		return nil
	})
	slices.SortFunc(notes, func(a, b sync.Revision) int { return strings.Compare(a.Path, b.Path) })
	return notes
}

func readable(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() <= sync.MaxNoteSize
}

// Text returns what the file of one of the Notes holds now.
func (f Folder) Text(r sync.Revision) ([]byte, error) { return fs.ReadFile(f.FS, r.Path) }

// read takes only a path that Notes gives, so that it follows no link out of the directory.
func (f Folder) read(r request) (string, error) {
	if !slices.ContainsFunc(f.Notes(), func(rev sync.Revision) bool { return rev.Path == r.Path }) {
		return "", ops.WithHint(fmt.Errorf("there is no note %s", note.Name(r.Path)), "list shows the notes")
	}
	body, err := f.Text(sync.Revision{Path: r.Path})
	if err != nil {
		return "", err
	}
	shown, err := r.passageOf(body)
	return fmt.Sprintf("path: %s\n%s\n%s", note.Name(r.Path), shown.header, shown.text), err
}
