package worktree

import (
	"errors"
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
	text    []byte
	unsaved bool
	view    seen.View
	base    note.ID // what the text is made from, if the view does not say
}

// part prepares for some handles to be parted from their notes, whose files are still as they left them.
func (m *Mount) part(cuts []settle.Cut) (all []*parted) {
	for _, cut := range cuts {
		rec := m.ledger.Record(cut.Path)
		p := &parted{Cut: cut, base: rec.File().Rev, view: m.views[rec.Name()]}
		if !cut.Appends {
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

func (m *Mount) doParted(p *parted, op settle.Op, act func() error) error {
	changes := op.Kind == settle.Write && op.Data != "" || op.Kind == settle.Truncate
	if op.Kind == settle.Release {
		delete(m.parted, op.Handle)
	}
	// A file that was moved aside is in plain sight, and is no longer the note's once that counts as deleted.
	if m.settler.FileOf(op.Handle) != "" && !m.ledger.Record(p.Path).File().Exists() {
		return m.do(op, act)
	}
	if changes && !p.Appends && op.Offset+int64(len(op.Data)) > note.MaxSize {
		return syscall.EFBIG
	}
	if !changes || !p.Shares {
		if err := m.do(op, act); err != nil {
			return err
		}
	}
	switch {
	case changes && p.Appends:
		return m.appendToNote(p.Cut, op.Data)
	case changes:
		p.change(op)
	case op.Kind != settle.Write && p.unsaved:
		return m.draftParted(p)
	}
	return nil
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
	if data == "" {
		return nil
	}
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
