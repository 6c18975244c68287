// Package worktree owns the plain files. A Tree captures them: it turns what was saved, moved and deleted
// into revisions. A Checkout makes them what the heads call for, and recovers from a crash in the middle
// of that. Neither is safe for concurrent use.
package worktree

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// Backups is what a tree needs of backup.Folder.
type Backups interface {
	Keep(name note.Name, id note.ID, body []byte, now time.Time) error
	Of(name note.Name) ([]backup.Copy, error)
	Remove(backup.Copy) error
}

type Parts struct {
	Surroundings
	Files   *Files
	Ledger  *ledger.Ledger
	Backups Backups
	NewID   func() note.ID
	Readers *seen.Readers
	Bylines *Bylines
	Changed func(path string) // a file has changed, and not through the mount
	Warn    func(error)
}

// A Tree keeps the ledger's baselines true to the files.
type Tree struct {
	*Files
	parts   Parts
	ledger  *ledger.Ledger
	settler settle.Settler

	unsure   map[string]bool         // files to look at again
	unread   map[string]hold.Held    // files that could not be captured
	strays   map[string]bool         // the user's own files that are named like siblings
	lastRead map[string]note.ID      // what each sibling showed when it was last read
	views    map[note.Name]seen.View // what the writer of each save in the making had seen
	busy     map[string]bool         // files that a program keeps open, and not through the mount
	cause    settle.Process          // whose operation has led to the changes that are being looked for
	suspects []*history.Note         // see suspect

	witnessed map[string]circumstances // of the files that were removed or created since their last capture

	keepsPlaceholder bool
}

// New returns a tree. Its Checkout must recover before it captures anything.
func New(parts Parts) *Tree {
	return &Tree{
		Files: parts.Files, parts: parts, ledger: parts.Ledger,
		unsure: map[string]bool{}, unread: map[string]hold.Held{}, strays: map[string]bool{},
		lastRead: map[string]note.ID{}, views: map[note.Name]seen.View{}, busy: map[string]bool{},
		witnessed: map[string]circumstances{},
	}
}

// Unsure reports whether some Stat was too fresh to trust, so that the next scan would read the file.
func (t *Tree) Unsure() bool { return len(t.unsure) > 0 }

// Unread returns, by path, the files that could not be captured. The caller must not change it.
func (t *Tree) Unread() map[string]hold.Held { return t.unread }

// Strays lists the user's own files that are named like siblings.
func (t *Tree) Strays() []string { return slices.Sorted(maps.Keys(t.strays)) }

func (t *Tree) Idle() bool { return t.settler.Idle() }

func (t *Tree) Awaited() time.Time { return t.settler.Awaited() }

// InUse reports whether a file is being written, and so must not be replaced.
func (t *Tree) InUse(b history.Baseline) bool {
	return b.Exists() && (t.settler.InUse(b.Path) || t.dir.BeingWritten(b.Path))
}

// Settled returns a note's text from the cache, if a file with this Stat certainly holds it.
func (t *Tree) Settled(path string, stat disk.Stat) ([]byte, bool) {
	rec, b := t.ledger.BaselineAt(path)
	if rec == nil || !b.Sure || b.Stat != stat || b.Notice || t.settler.Unsettled(path) {
		return nil, false
	}
	return rec.Body(b.Body)
}

// Free returns why a note cannot be created at a path, if so.
func (t *Tree) Free(path string) error {
	switch _, err := t.dir.Stat(path); {
	case t.placeholder(path).Exists():
	case err == nil:
		return errors.New("a file, folder or link already has that name")
	case errors.Is(err, disk.ErrNotFolder):
		return errors.New("one of the folders in its path is a file")
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return nil
}

// JustGone reports whether a note's file has gone, and that is yet to be captured.
func (t *Tree) JustGone(n *history.Note) bool {
	_, err := t.dir.Stat(n.Path())
	return err != nil && n.File().Exists()
}

// LossesWait returns for how much longer deleted and emptied notes are kept out of a push.
func (t *Tree) LossesWait() time.Duration {
	var latest time.Time
	for rec := range t.ledger.Losses().All() {
		if at := rec.Loss().At; at.After(latest) {
			latest = at
		}
	}
	if latest.IsZero() {
		return 0
	}
	var missing []time.Time
	for path, went := range t.settler.Missing() {
		if rec := t.ledger.FileAt(path); rec != nil && (rec.Published() || rec.MovedHere()) {
			missing = append(missing, went)
		}
	}
	return hold.Wait(latest, missing, t.now())
}

// Replace adds a revision, made by a command, that follows what a note's file holds.
func (t *Tree) Replace(e ledger.Editor, rev note.Revision, body []byte) history.Revision {
	file := e.File()
	rev.Parents = []note.ID{file.Rev}
	for _, tip := range e.Tips() { // restoring also undoes a deletion that check-out has yet to carry out
		if rev.Kind == note.Restore && tip.Deleted() && e.Descends(tip.Revision, file.Rev) && tip.ID != file.Rev {
			rev.Parents[0] = tip.ID
		}
	}
	if file.Exists() {
		rev.Path = file.Path
	}
	made := e.Draft(rev, body)
	if rev.Kind == note.Save && isLoss(file, rev) {
		e.Lose(hold.Singly, t.now())
	}
	return made
}

// isLoss reports whether a revision deletes or empties what a file was.
func isLoss(was history.Baseline, rev note.Revision) bool {
	return (rev.Move == "" || rev.HasBody()) && rev.Size == 0 && was.Exists() && !was.Notice && (was.Stat.Size > 0 || rev.Deleted())
}

// backUp keeps a copy of what a file showed.
func (t *Tree) backUp(rec *ledger.Record, b history.Baseline) {
	if !b.Exists() || b.Notice {
		return
	}
	if body, ok := rec.Body(b.Body); ok {
		if err := t.parts.Backups.Keep(rec.Name(), b.Rev, body, t.now()); err != nil {
			t.parts.Warn(err) // the cache has it
		}
	}
}

// BackUpAdopted follows the finding that a file has the text of a known revision. Check-out is about to
// replace one that is not a head, and the user may have meant it.
func (t *Tree) BackUpAdopted(rec *ledger.Record) {
	if own := rec.Own(); !rec.Forgot(own) && !rec.Heads().Has(own.ID) {
		t.backUp(rec, rec.File())
	}
}

// setBaseline is Editor.SetBaseline, with what that means for the file.
func (t *Tree) setBaseline(e ledger.Editor, b history.Baseline, sibling bool) {
	if old := e.SetBaseline(b, sibling); old.Body != b.Body || old.Path != b.Path || old.Stat != b.Stat {
		t.unsynced[b.Path] = true
	}
	if b.Exists() && !b.Sure {
		t.unsure[b.Path] = true
	}
	delete(t.strays, b.Path)
}

func (t *Tree) checkStray(path string) {
	if _, there := t.regular(path); there {
		t.strays[path] = true
	} else {
		delete(t.strays, path)
	}
}
