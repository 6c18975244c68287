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

// This file gets to a note the appends that cannot go where they were aimed.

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
	made, err := m.draftAside(cut, text, last.ID)
	if !made.IsZero() {
		m.parts.Readers.Saved(settle.Save{By: cut.By}, seen.Capture{Name: note.NameOf(cut.Path), Before: last.ID, After: made, Parent: last.ID})
	}
	return err
}
