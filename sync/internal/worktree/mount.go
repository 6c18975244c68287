package worktree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// A Mount follows the operations that programs make through a mount.
type Mount struct {
	*Tree
	parted map[settle.Handle]*parted
}

func NewMount(t *Tree) *Mount { return &Mount{Tree: t, parted: map[settle.Handle]*parted{}} }

// Do carries out one operation: it captures what op would destroy, runs act, and takes note of the
// result. Trouble with the cache fails only a write that has no file to go to.
func (m *Mount) Do(op settle.Op, act func() error) error {
	if note.IsNote(m.settler.FileOf(op.Handle)) {
		delete(m.parted, op.Handle) // its file has been moved back
	}
	// Rule: What a program writes to a note that has been replaced under it is recorded.
	if p := m.parted[op.Handle]; p != nil {
		return m.doParted(p, op, act)
	}
	// Rule: An append to a note that a save has just emptied is recorded beside that save.
	if cut, early := m.settler.Early(op); early && op.Data != "" && m.ledger.Record(cut.Path).File().Stat.Size > 0 {
		return m.draftAppend(cut, op.Data)
	}
	return m.do(op, act)
}

func (m *Mount) do(op settle.Op, act func() error) error {
	if op.Handle == 0 || op.Kind == settle.Open {
		m.parts.Readers.Meet(op.By)
		m.parts.Bylines.witness(op)
	}
	m.rescueAside(op)
	m.Apply(m.settler.Interrupts(op))
	m.Apply(m.settler.Handover(op, m.parts.Bylines.apart))
	// Rule: A save that outlasts the grace keeps what its writer never saw.
	if removal, resumes := m.parts.Readers.Resumes(op); resumes {
		m.undoRemoval(removal, op.By)
	}
	saves, replacement := m.settler.Before(op)
	parting := m.part(op, saves)
	undo := m.expect(replacement)
	err := act()
	if err != nil {
		undo()
		if path := m.settler.Failed(op); path != "" {
			_ = m.dir.MarkCutShort(path) // or else the hold lasts only if the cache can take it
		}
		return err
	}
	if op.Kind == settle.Rename {
		m.followAside(op)
	}
	for _, p := range parting {
		m.parted[p.Handle] = p
	}
	m.observe(op)
	return nil
}

func (m *Mount) observe(op settle.Op) {
	switch {
	case op.Kind == settle.Change:
		m.noticeBy(op.By, m.notice, op.Path)
		return
	case op.Kind == settle.Disturb:
		// Rule: A reader that a rewrite overtakes may have read any part of it.
		m.parts.Readers.Disturb(op.By, note.NameOf(op.Path))
		return
	case op.Kind == settle.Read, op.Kind == settle.Open && op.Flags&(os.O_RDWR|os.O_TRUNC|os.O_CREATE) == os.O_RDWR:
		m.opened(op.Path, op.By)
	}
	m.witness(op)
	m.Apply(m.settler.After(op, m.now()))
	if op.Kind == settle.Rename {
		m.noticeBy(op.By, m.noticeFolder, op.To)
		m.noticeBy(op.By, m.noticeFolder, op.Path)
	}
}

// noticeBy looks at a path, and puts what it finds there down to a process, if one is known.
func (m *Mount) noticeBy(by settle.Process, notice func(path string), path string) {
	m.cause = by
	notice(path)
	m.cause = settle.Process{}
	if by.PID != 0 && !m.settler.Idle() {
		m.settler.Attribute(path, by)
	}
}

func (m *Mount) opened(path string, by settle.Process) {
	if rec := m.ledger.Owner(path); rec != nil {
		m.lastRead[path] = rec.Sibling(path).Rev
		return
	}
	read := seen.Read{By: by, Torn: m.settler.Rewriting(path), Ahead: m.settler.Unsettled(path), Notes: int(m.ledger.Total().Files), At: m.now()}
	if rec := m.ledger.FileAt(path); rec != nil {
		read.Name, read.Rev = rec.Name(), rec.File().Rev
	} else if m.settler.Unsettled(path) && note.IsNote(path) || m.placeholder(path).Exists() {
		// The file is new, or shows none of the note that may arrive in its place.
		read.Name, read.Rev, read.Torn = note.NameOf(path), m.ledger.Record(path).File().Rev, true
	} else {
		return
	}
	m.parts.Readers.Opened(read)
}

// expect prepares for a process to replace a note, and returns what undoes that. The oldest revision that
// the save may be made from is stored first, or a crash would let it pass as an edit of text that its
// writer never saw.
func (m *Mount) expect(replacement settle.Replacement) (undo func()) {
	if replacement.Path == "" {
		return func() {}
	}
	rec := m.ledger.Record(replacement.Path)
	if rec.File().Rev.IsZero() {
		return func() {}
	}
	earlier, wasStale := m.views[rec.Name()], rec.File().Stale
	view := m.parts.Readers.View(replacement.By, rec.Name(), cmp.Or(m.settler.Went(replacement.Path), m.now()))
	var stale note.ID
	if view.Torn() {
		stale = history.TornRead
	} else if i := slices.IndexFunc(view.Revisions(), func(id note.ID) bool { return !rec.StaleParent(id).IsZero() }); i >= 0 {
		stale = view.Revisions()[i]
	}
	// Rule: A stale save descends from what its writer read.
	m.views[rec.Name()] = view
	// Rule: A stale save descends from what its writer read.
	m.ledger.MarkStale(rec, stale)
	// Text that is about to go must not exist only in this process.
	if !stale.IsZero() || rec.Uncommitted() {
		if err := m.ledger.Flush(); err != nil {
			m.parts.Warn(err)
		}
	}
	return func() {
		m.views[rec.Name()] = earlier
		m.ledger.MarkStale(rec, wasStale)
	}
}

// undoRemoval drafts a removed text again, if its file is still gone, and starts the file's grace again. If
// the text has since been edited or merged elsewhere, what became of it is drafted instead, and if it was
// deleted there too, nothing is.
func (m *Mount) undoRemoval(removal seen.Removal, by settle.Process) {
	rec := m.ledger.Record(string(removal.Name))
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
	_, err := m.dir.Stat(gone.Path)
	if rec.File().Exists() || !here || !last.HasBody() || rec.Forgot(last) || !errors.Is(err, fs.ErrNotExist) {
		return
	}
	_ = m.ledger.Update(rec, func(e ledger.Editor) {
		back := e.Draft(note.Revision{Path: gone.Path, Kind: note.Restore, Parents: parents}.WithBody(text), text)
		m.setBaseline(e, history.Baseline{Path: gone.Path, Rev: back.ID, Body: back.Body, Stat: disk.Stat{Size: back.Size}}, false)
		m.settler.Reopen(gone.Path, by, m.now())
		m.parts.Readers.Undo(removal)
		if last.ID == removal.Before {
			m.parts.Readers.Equal(last.ID, back.ID)
		}
	})
}
