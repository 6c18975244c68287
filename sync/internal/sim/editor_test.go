package sim

import (
	"time"

	"ohmem/sync/internal/settle"
)

// slowestSave is how long docs/mount.md gives the new file to follow the old.
const slowestSave = time.Minute

// An editor keeps a note in its buffer while the file may change.
type editor struct {
	view
	by    settle.Process
	mount *process // that saw it read
}

// An aside is a save that has moved the old file out of the way.
type aside struct {
	*editor
	was     view // the note that it took away
	removal acts
	began   time.Time
	n       int
}

func (m *machine) read(s step) {
	if !m.prepare(plain) || m.shown(s.note) == absent {
		return
	}
	e := &editor{m.view(s.note), m.newProcess(), m.mount()}
	if e.mount == nil || m.do(e.mount, settle.Op{Kind: settle.Read, Path: s.note, By: e.by}, func() {}) {
		m.editors[s.note] = e
	}
}

// saveBuffer has an editor save what it read, with a change.
func (m *machine) saveBuffer(s step) {
	e := m.editors[s.note]
	switch {
	case e == nil || !m.prepare(plain):
	case s.how == movedAside && m.shown(s.note) != absent:
		m.moveAside(e, s.n)
	default:
		if e.mount != nil && m.shown(s.note) == absent {
			// A removal that a save follows at once was an editor moving the file aside.
			m.doubt(m.unsaved & m.leaving(s.note, absent))
		}
		m.writeBuffer(e, s)
	}
}

func (m *machine) writeBuffer(e *editor, s step) {
	next := &save{over: e.view, text: e.text.with(m.newLine(), s.n), by: e.by}
	now := m.view(e.note)
	// Limit: "Only a mount sees every save". To any but the one that saw the read, this is an ordinary edit.
	if e.mount == nil || e.mount != m.mount() {
		next.over = now
	}
	next.over.identity |= now.identity
	next.then = func(self acts) {
		m.seen &^= m.on(e.note)
		e.view = view{e.note, next.text, next.over.identity, next.over.past | self}
	}
	m.save(next, s.how)
}

// moveAside is a deletion, until the new file follows.
func (m *machine) moveAside(e *editor, n int) {
	was, backup := m.view(e.note), e.note+"~"
	m.do(m.mount(), settle.Op{Kind: settle.Rename, Path: e.note, To: backup, By: e.by}, func() {
		m.folder.rename(names{e.note: nil, backup: m.folder.names[e.note]})
		m.aside = &aside{e, was, m.did(was, absent), m.clock, n}
	})
}

// finishAside lets the editor that has moved a note aside write the new file, and remove the old.
func (m *machine) finishAside() {
	a := m.aside
	if a == nil {
		return
	}
	m.aside = nil
	// An editor that finds the name taken, or its mount dead, gives up.
	if m.folder.names[a.note] == nil && (m.p == nil || !m.p.dead) {
		if a.mount != nil && a.mount == m.mount() {
			m.saveWatched(a)
		} else {
			m.writeBuffer(a.editor, step{n: a.n})
		}
	}
	m.do(m.mount(), settle.Op{Kind: settle.Unlink, Path: a.note + "~", By: a.by}, func() { m.folder.rename(names{a.note + "~": nil}) })
}

// saveWatched ends a save of which a mount saw the read. However slow it was, it replaces only what the
// editor read, so the version that it moved aside stands again.
func (m *machine) saveWatched(a *aside) {
	m.doubt(a.removal)
	if a.was.text == a.text && a.was.past == a.past {
		m.writeBuffer(a.editor, step{n: a.n})
		return
	}
	unseen := a.was.text.without(a.text)
	back := m.record(act{note: a.note, identity: a.was.identity, was: a.was.text, text: a.was.text, by: m.name, past: a.removal})
	m.known, m.own, m.unsaved = m.known|back, m.own|back, m.unsaved|back
	m.writeBuffer(a.editor, step{n: a.n})
	// Limit: a save may not come "over a minute after the old one went", and "gc and forget erase on purpose".
	if took := m.clock.Sub(a.began); !a.mount.dead && !m.hurt && took < slowestSave && !m.forgot && !m.collected {
		m.acts[back.first()].wrote = unseen
		m.hold(a.was.text)
		m.occurred[slowSave] = m.occurred[slowSave] || len(unseen) > 0 && took > settle.Grace
	}
}
