package worktree

import (
	"cmp"
	"maps"
	"slices"
	"syscall"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// recordWithin is how long a parted handle that stays open keeps a text that is nowhere else.
const recordWithin = time.Second

// A parted handle is one whose note has gone on without it: another program has replaced or removed the
// file, or is writing it. What it appends is added to the note. Anything else changes a text of its own,
// which becomes a revision when it is closed or synced, and meanwhile from time to time.
type parted struct {
	settle.Cut
	aside  string // the name that its file has now, if any
	closed bool

	whole   bool // text is all that its file has. Otherwise it is the appends that are yet to reach the note.
	text    []byte
	unsaved time.Time // since when the note has lacked some of it; zero if it lacks none
	view    seen.View
	partial note.ID // the last revision made of it unfinished, which descends from nothing until it is
	base    note.ID // what a whole text is made from, if the view does not say
}

// part captures some saves that come before op, and prepares for op to part some handles from their notes.
func (m *Mount) part(op settle.Op, saves []settle.Save) (parting []*parted) {
	var all []*parted
	for _, cut := range m.settler.Cuts(op) {
		if m.movesOwnOutput(op, cut) {
			continue
		}
		p := &parted{Cut: cut, whole: !cut.Appends}
		m.noteBasis(p)
		all = append(all, p)
	}
	m.Apply(saves)
	for _, p := range all {
		m.catchUp(p, saves)
		// A text that cannot be read could not have been recorded in any case.
		if !p.whole || m.readText(p) == nil {
			parting = append(parting, p)
		}
	}
	return parting
}

// catchUp follows the capture of some saves. If one was the first part of the handle's own text, the
// rest is still made from what that was.
func (m *Mount) catchUp(p *parted, saves []settle.Save) {
	own := m.ledger.Record(p.Path).Own()
	half := slices.ContainsFunc(saves, func(s settle.Save) bool { return s.Partial && s.Path == p.Path && s.By == p.By })
	if half && own.ID != p.base && len(own.Parents) == 0 && !p.base.IsZero() {
		p.partial = own.ID
	} else {
		m.noteBasis(p)
	}
}

func (m *Mount) readText(p *parted) (err error) {
	p.text, _, err = m.dir.Read(p.Path, note.MaxSize)
	if len(p.text) > 0 && m.settler.Rewriting(p.Path) {
		p.unsaved = m.now()
	}
	return err
}

// noteBasis finds what a handle's text is made from.
func (m *Mount) noteBasis(p *parted) {
	rec := m.ledger.Record(p.Path)
	p.base, p.view = rec.File().Rev, m.parts.Readers.View(p.By, rec.Name(), cmp.Or(m.views[rec.Name()].At, m.now()))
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
	if changes {
		p.change(op, m.now())
	}
	if changes && p.whole {
		return nil
	}
	return m.deliver(p, true)
}

func (p *parted) change(op settle.Op, now time.Time) {
	end := int(op.Offset) + len(op.Data)
	switch {
	case op.Kind == settle.Truncate && end == 0: // it is about to be written
		p.whole, p.text, p.unsaved = true, nil, time.Time{}
		return
	case op.Kind == settle.Truncate && !p.whole:
		return
	}
	p.text = append(p.text, make([]byte, max(0, end-len(p.text)))...)
	copy(p.text[op.Offset:], op.Data)
	if op.Kind == settle.Truncate {
		p.text = p.text[:end]
	}
	p.unsaved = cmp.Or(p.unsaved, now)
}

// deliver gives the note what a handle has written. A file that has been moved aside is in plain sight,
// and may have left for good, so it waits until a new file under the note's name shows that to be a save.
func (m *Mount) deliver(p *parted, finished bool) error {
	if _, there := m.regular(p.Path); !p.unsaved.IsZero() && p.aside != "" && !there {
		return nil
	}
	if p.closed {
		delete(m.parted, p.Handle)
	}
	switch {
	case p.unsaved.IsZero() && p.partial.IsZero():
		return nil
	case p.whole:
		return m.draftParted(p, finished)
	}
	data := string(p.text)
	p.text, p.unsaved = nil, time.Time{}
	return m.appendToNote(p.Cut, data)
}

// exposed reports whether a handle has written what is in no file and no revision.
func (p *parted) exposed() bool { return !p.unsaved.IsZero() && p.aside == "" }

// Idle reports whether no save is in the making.
func (m *Mount) Idle() bool {
	return m.Tree.Idle() && !slices.ContainsFunc(slices.Collect(maps.Values(m.parted)), (*parted).exposed)
}

// CaptureDue captures the saves whose time has come.
func (m *Mount) CaptureDue() {
	m.deliverOlder(m.now().Add(-recordWithin))
	m.Tree.CaptureDue()
}

// Drain captures what can be of the saves in the making, for when no more will be seen.
func (m *Mount) Drain() {
	m.deliverOlder(m.now())
	m.Tree.Drain()
}

func (m *Mount) deliverOlder(than time.Time) {
	for _, id := range slices.Sorted(maps.Keys(m.parted)) {
		if p := m.parted[id]; p != nil && p.exposed() && !p.unsaved.After(than) {
			_ = m.deliver(p, false) // it stays unsaved, and status tells of the cache's trouble
		}
	}
}

func (m *Mount) draftParted(p *parted, finished bool) error {
	_ = m.Capture(p.Path) // if it is being saved, that save will be another version
	rec := m.ledger.Record(p.Path)
	basis := p.view.Basis(p.text, rec.Lines)
	if basis == (seen.Basis{}) {
		basis.Rev = p.base
	}
	parent := basis.Rev
	if !parent.IsZero() || basis.Torn {
		basis.Partial = !finished
		parent = rec.ParentOf(p.text, basis, latest(rec).ID)
	}
	made, err := m.draftAside(p.Cut, p.text, parent, p.partial)
	switch {
	case made.IsZero():
	case finished || !parent.IsZero():
		p.unsaved, p.view, p.base, p.partial = time.Time{}, seen.View{}, made, note.ID{}
		m.parts.Readers.Saved(settle.Save{By: p.By}, seen.Capture{Name: rec.Name(), After: made, Parent: parent, Whole: true, Began: m.now()})
	default:
		p.unsaved, p.partial = time.Time{}, made
	}
	return err
}

// draftAside records a text that is in no file, and so commits it before its writer is answered.
// Check-out then shows it.
func (m *Mount) draftAside(cut settle.Cut, text []byte, parents ...note.ID) (made note.ID, err error) {
	rec := m.ledger.Record(cut.Path)
	rev := note.Revision{Path: cut.Path, Kind: note.Save, Program: cut.By.Name, Parents: parents}.WithBody(text)
	if old, _ := rec.Revision(parents[0]); old.Body == rev.Body && cmp.Or(parents[1:]...).IsZero() {
		return old.ID, m.ledger.Flush()
	}
	if err := m.ledger.Update(rec, func(e ledger.Editor) { made = e.By(m.parts.Bylines.ofWriter(cut.By)).Draft(rev, text).ID }); err != nil {
		return made, err
	}
	return made, m.ledger.Flush()
}
