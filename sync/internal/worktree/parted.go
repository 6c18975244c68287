package worktree

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"syscall"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// A parted handle is one whose note has gone on without it: another program has replaced or removed the
// file, or is writing it. What it appends is added to the note. Anything else changes a text of its own,
// which becomes a revision when it is closed or synced.
type parted struct {
	settle.Cut
	cause   settle.Process // the one that parted it
	text    []byte         // all of it, or if the handle appends, what is yet to reach the note
	unsaved bool
	aside   string // the name that its file has now, if any
	closed  bool
	view    seen.View
	base    note.ID // what the text is made from, if the view does not say
}

// part prepares for op to part some handles from their notes, whose files are still as they left them.
func (m *Mount) part(op settle.Op) (all []*parted) {
	for _, cut := range m.settler.Cuts(op) {
		rec := m.ledger.Record(cut.Path)
		p := &parted{Cut: cut, cause: op.By, base: rec.File().Rev}
		if !cut.Appends {
			p.view = m.parts.Readers.View(cut.By, rec.Name(), cmp.Or(m.views[rec.Name()].At, m.now()))
			var err error
			if p.text, _, err = m.dir.Read(cut.Path, note.MaxSize); err != nil {
				continue // it could not have been recorded in any case
			}
			// Only its own process can have replaced the file without capturing it.
			p.unsaved = len(p.text) > 0 && m.settler.Rewriting(cut.Path)
		}
		all = append(all, p)
	}
	return all
}

// add takes on newly parted handles. Those of the same notes that were closed while aside have waited in vain.
func (m *Mount) add(parting []*parted) {
	for _, p := range parting {
		maps.DeleteFunc(m.parted, func(_ settle.Handle, old *parted) bool { return old.closed && old.Path == p.Path })
		m.parted[p.Handle] = p
	}
}

func (m *Mount) doParted(p *parted, op settle.Op, act func() error) error {
	changes := op.Kind == settle.Write && op.Data != "" || op.Kind == settle.Truncate
	p.aside, p.closed = m.settler.FileOf(op.Handle), op.Kind == settle.Release
	if p.Appends && op.Kind == settle.Write {
		op.Offset = int64(len(p.text))
	}
	switch fits := op.Offset+int64(len(op.Data)) <= note.MaxSize; {
	case !fits && p.aside == "":
		return syscall.EFBIG
	case !fits: // it has become some other kind of file
		delete(m.parted, op.Handle)
		return m.do(op, act)
	}
	if !changes || !p.Shares {
		if err := m.do(op, act); err != nil {
			return err
		}
	}
	if changes && (op.Kind == settle.Write || !p.Appends) {
		p.change(op)
	}
	if changes && !p.Appends {
		return nil
	}
	return m.deliver(p)
}

// deliver gives the note what a handle has written. A file that has been moved aside is in plain sight,
// and may have left for good, so it waits until a new file under the note's name shows that to be a save.
func (m *Mount) deliver(p *parted) error {
	if _, there := m.regular(p.Path); p.unsaved && p.aside != "" && !there {
		return nil
	}
	if p.closed {
		delete(m.parted, p.Handle)
	}
	switch {
	case !p.unsaved:
		return nil
	case p.Appends:
		data := string(p.text)
		p.text, p.unsaved = nil, false
		return m.appendToNote(p.Cut, data)
	}
	return m.draftParted(p)
}

// lostAside follows the removal of a file, which may be where an editor had put a note while it saved.
func (m *Mount) lostAside(unlink settle.Op) {
	for _, id := range slices.Sorted(maps.Keys(m.parted)) {
		if p := m.parted[id]; p.aside == unlink.Path && p.cause == unlink.By {
			if err := m.deliver(p); err != nil {
				m.parts.Warn(err)
			}
			if p.closed {
				delete(m.parted, id)
			}
		}
	}
}

func (p *parted) change(op settle.Op) {
	end := int(op.Offset) + len(op.Data)
	p.text = append(p.text, make([]byte, max(0, end-len(p.text)))...)
	copy(p.text[op.Offset:], op.Data)
	if op.Kind == settle.Truncate {
		p.text = p.text[:end]
	}
	p.unsaved = op.Kind == settle.Write || len(p.text) > 0 // an emptied file is about to be written
}

func (m *Mount) draftParted(p *parted) error {
	_ = m.Capture(p.Path) // if it is being saved, that save will be another version
	rec := m.ledger.Record(p.Path)
	basis := p.view.Basis(p.text, rec.Lines)
	if basis == (seen.Basis{}) {
		basis.Rev = p.base
	}
	parent := basis.Rev
	if !parent.IsZero() || basis.Torn {
		parent = rec.ParentOf(p.text, basis, latest(rec).ID)
	}
	made, err := m.draftAside(p.Cut, parent, p.text)
	if !made.IsZero() {
		p.unsaved, p.view, p.base = false, seen.View{}, made
		m.parts.Readers.Saved(settle.Save{By: p.By}, seen.Capture{Name: rec.Name(), After: made, Parent: parent, Whole: true, Began: m.now()})
	}
	return err
}

// latest returns the revision that a note's file is at, or the draft that it is about to show.
func latest(rec *ledger.Record) history.Revision {
	own := rec.Own()
	for _, tip := range slices.Backward(rec.Tips()) {
		if rec.Descends(tip.Revision, own.ID) || own.ID.IsZero() {
			return tip.Revision
		}
	}
	return own
}

// appendToNote makes an append again, on the file that the note has now.
func (m *Mount) appendToNote(cut settle.Cut, data string) error {
	rec := m.ledger.Record(cut.Path)
	if _, there := m.regular(cut.Path); !there || latest(rec).ID != rec.File().Rev {
		return m.draftAppend(cut, data)
	}
	op := func(kind settle.OpKind) settle.Op {
		return settle.Op{Kind: kind, Path: cut.Path, Handle: ^cut.Handle, Flags: os.O_WRONLY | os.O_APPEND, By: cut.By, Data: data}
	}
	nothing := func() error { return nil }
	defer m.parts.Changed(cut.Path)
	return errors.Join(
		m.Do(op(settle.Open), nothing),
		m.Do(op(settle.Write), func() error { return m.dir.Append(cut.Path, data) }),
		m.Do(op(settle.Release), nothing))
}

// draftAppend records an append that the note's file cannot take just now.
func (m *Mount) draftAppend(cut settle.Cut, data string) error {
	rec := m.ledger.Record(cut.Path)
	last := latest(rec)
	if to := rec.MovedTo(last); to != nil && to != &rec.Note {
		cut.Path = to.Path()
		last = latest(m.ledger.Record(cut.Path))
	}
	text, err := m.ledger.Record(cut.Path).Text(last)
	if text = slices.Concat(text, []byte(data)); err == nil && len(text) > note.MaxSize {
		err = syscall.EFBIG
	}
	if err != nil {
		return err
	}
	made, err := m.draftAside(cut, last.ID, text)
	if !made.IsZero() {
		m.parts.Readers.Saved(settle.Save{By: cut.By}, seen.Capture{Name: note.NameOf(cut.Path), Before: last.ID, After: made, Parent: last.ID})
	}
	return err
}

// draftAside records a text that is in no file, and so commits it before its writer is answered.
// Check-out then shows it.
func (m *Mount) draftAside(cut settle.Cut, parent note.ID, text []byte) (made note.ID, err error) {
	rec := m.ledger.Record(cut.Path)
	rev := note.Revision{Path: cut.Path, Kind: note.Save, Program: cut.By.Name, Parents: []note.ID{parent}}.WithBody(text)
	if old, _ := rec.Revision(parent); old.Body == rev.Body {
		return parent, m.ledger.Flush()
	}
	if err := m.ledger.Update(rec, func(e ledger.Editor) { made = e.Draft(rev, text).ID }); err != nil {
		return made, err
	}
	return made, m.ledger.Flush()
}
