package worktree

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// justAdded is how new lines must be for their loss to be marked in the log.
const justAdded = 10 * time.Minute

// Do carries out one operation of a mount: it captures what op would destroy, runs act, and takes
// note of the result. Trouble with the cache never fails a file operation.
func (t *Tree) Do(op settle.Op, act func() error) error {
	// Rule: A save that outlasts the grace keeps what its writer never saw.
	t.settler.Resume(op, t.now(), t.undoRemoval)
	saves, replacement := t.settler.Before(op)
	t.Apply(saves)
	t.expect(replacement)
	err := act()
	if err == nil {
		t.observe(op)
		return nil
	}
	t.settler.Failed(op)
	if !t.settler.Unsettled(replacement.Path) {
		t.expect(settle.Replacement{Path: replacement.Path})
	}
	return err
}

func (t *Tree) observe(op settle.Op) {
	switch {
	case op.Kind == settle.Change:
		t.notice(op.Path)
		return
	case op.Kind == settle.Read, op.Kind == settle.Open && op.Flags&(os.O_RDWR|os.O_TRUNC|os.O_CREATE) == os.O_RDWR:
		if rec := t.ledger.Owner(op.Path); rec != nil {
			t.lastRead[op.Path] = rec.Sibling(op.Path).Rev
		} else if rec := t.ledger.FileAt(op.Path); rec != nil {
			t.settler.Readers.Saw(op.By, rec.Name(), rec.File().Rev)
			t.settler.Readers.Bound(t.parts.Alive)
		}
	case op.Kind == settle.Unlink && t.ledger.Owner(op.Path) != nil && t.cleaned():
		t.swept[op.Path] = true // by the end of the grace, a command may have hidden the traces
	}
	t.Apply(t.settler.After(op, t.now()))
	if op.Kind == settle.Rename {
		t.noticeFolder(op.To)
		t.noticeFolder(op.Path)
	}
}

// expect prepares for a process to replace a note. If it last saw an older revision, that will be the
// parent of what it saves. This is stored first, or a crash would let the save pass as an edit of text
// that its writer never saw.
func (t *Tree) expect(replacement settle.Replacement) {
	if replacement.Path == "" {
		return
	}
	rec := t.ledger.Record(replacement.Path)
	if rec.File().Rev.IsZero() {
		return
	}
	stale := rec.StaleParent(t.settler.Readers.Seen(replacement.By, rec.Name()))
	// Rule: A stale save descends from what its writer read.
	t.ledger.MarkStale(rec, stale)
	// Text that is about to be overwritten in place must not exist only in this process.
	if !stale.IsZero() || replacement.InPlace && rec.Uncommitted() {
		if err := t.ledger.Flush(); err != nil {
			t.parts.Warn(err)
		}
	}
}

// undoRemoval drafts a removed text again, if its file is still gone. If the text has since been edited
// or merged elsewhere, what became of it is drafted instead, and if it was deleted there too, nothing is.
func (t *Tree) undoRemoval(removal settle.Removal) bool {
	rec := t.ledger.Record(string(removal.Name))
	gone, _ := rec.Revision(removal.After)
	last, _ := rec.Revision(removal.Before)
	parents := []note.ID{rec.File().Rev}
	if i := slices.IndexFunc(rec.Heads(), func(h history.Revision) bool {
		return h.ID != gone.ID && rec.Descends(h, last.ID) && !rec.Descends(h, gone.ID)
	}); i >= 0 {
		last = rec.Heads()[i]
		parents = append(parents, last.ID)
	}
	text, here := rec.Body(last.Body)
	_, err := t.dir.Stat(gone.Path)
	if rec.File().Exists() || !here || !last.HasBody() || rec.Forgot(last) || !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	return t.ledger.Update(rec, func(e ledger.Editor) {
		back := e.Draft(note.Revision{Path: gone.Path, Kind: note.Restore, Parents: parents}.WithBody(text), text)
		t.setBaseline(e, history.Baseline{Path: gone.Path, Rev: back.ID, Body: back.Body, Stat: disk.Stat{Size: back.Size}}, false)
	}) == nil
}

// DropsNewLines reports whether a save, by a process that never read the note, lacks a line that
// another writer has just added. It cannot be told from a deliberate edit, so it is only marked.
func (t *Tree) DropsNewLines(rec *ledger.Record, saved []byte, by settle.Process) bool {
	file := rec.File()
	if !file.Exists() || t.now().Sub(time.Unix(0, file.Stat.Ctime)) >= justAdded || !t.settler.Readers.Seen(by, rec.Name()).IsZero() {
		return false
	}
	sameWriter := rec.Own().Local && (t.writers[rec.Name()] == by || by == settle.Process{}) // an unknown one most likely is
	return !sameWriter && rec.DropsLastLines(saved)
}
