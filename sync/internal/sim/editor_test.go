package sim

import (
	"strings"
	"time"

	"ohmem/sync/internal/settle"
)

// An editor keeps a note in its buffer while the file may change.
type editor struct {
	view
	by      settle.Process
	mount   *process // that saw it read, or save
	session *session // if it is one, which may use another process each time
	reread  bool     // just before its latest save
	glanced bool     // the mount saw no read but that one, which it takes for a filter's
}

// turn gives an editor the process for its next operation.
func (m *machine) turn(e *editor) settle.Process {
	if e.session != nil {
		e.by = m.hand(e.session)
	}
	return e.by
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
	e := &editor{by: m.newProcess()}
	if s.how != plain {
		e.session = m.session(s.how)
	}
	if m.prompt(e.session) && m.shown(s.note) != absent && m.show(s.note, m.turn(e)) {
		e.view, e.mount, m.editors[s.note] = m.view(s.note), m.mount(), e
		if s.how == agentItself {
			e.session.reads = append(e.session.reads, e.view)
		}
	}
}

// saveBuffer has an editor save what it read, with a new line, or for "trim" with one fewer. For "resave"
// its tool first reads the note again, and throws that away.
func (m *machine) saveBuffer(s step) {
	e := m.editors[s.note]
	if e == nil || !m.prompt(e.session) || m.editors[s.note] != e {
		return
	}
	switch e.reread = s.verb == "resave" && m.shown(s.note) != absent; {
	case e.reread && !m.show(s.note, m.turn(e)):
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
	next := &save{over: e.view, text: e.text.with(m.newLine(), s.n), by: m.turn(e), session: e.session}
	if lines := e.text.lines(); s.verb == "trim" && len(lines) > 1 {
		next.text = text(strings.Replace(string(e.text), lines[s.n%len(lines)], "", 1))
	}
	if s.how == unchanged {
		next.text = e.text
	}
	now := m.view(e.note)
	// However late, this passes for the second half of a save that its session gave up, and so puts that text back.
	if a := m.abandoned[e.note]; a != nil && now.text == absent && (a.editor == e || a.session != nil && a.session == e.session) {
		delete(m.abandoned, e.note)
		m.known |= m.found(e.note, a.was.text, a.was.identity)
	}
	// Limit: "Only a mount sees every save". To any but the one that saw the read, this is an ordinary edit.
	if e.mount == nil || e.mount != m.mount() {
		next.over = now
	}
	next.over.identity |= now.identity
	next.then = func(self acts) {
		m.seen &^= m.on(e.note)
		// Limit: a stale save after a reread may be a filter's, so its session is not taken to know the result.
		e.view = view{e.note, next.text, next.over.identity, next.over.past | self}
		if e.reread && (next.over.text != now.text || next.over.past != now.past) {
			if m.twoReads |= self; e.session != nil {
				e.past &^= self
			}
		}
		watched := e.mount != nil && e.mount == next.mount && !e.glanced
		if watched && !m.hurt {
			e.mount.informed |= self
		}
		if m.hurt && next.over.text != now.text {
			m.unmarked |= self
		}
		e.glanced = e.reread && !watched
		e.mount = next.mount
	}
	m.save(next, s.how)
}

// moveAside is a deletion, until the new file follows.
func (m *machine) moveAside(e *editor, n int) {
	was, backup := m.view(e.note), e.note+"~"
	m.do(m.mount(), settle.Op{Kind: settle.Rename, Path: e.note, To: backup, By: m.turn(e)}, func() {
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
	} else if a.mount != nil && a.mount == m.mount() && (a.was.text != a.text || a.was.past != a.past) {
		m.abandoned[a.note] = a
	}
	m.do(m.mount(), settle.Op{Kind: settle.Unlink, Path: a.note + "~", By: a.by}, func() { m.folder.rename(names{a.note + "~": nil}) })
}

// saveWatched ends a save of which a mount saw the read. However slow it was, it replaces only what the
// editor read, so the version that it moved aside stands again.
func (m *machine) saveWatched(a *aside) {
	m.doubt(a.removal)
	// Limit: an edit of that version which has arrived meanwhile is put back in its place, as if chosen here.
	for _, sibling := range m.siblings(a.note) {
		if t := m.shown(sibling); t != absent && a.was.past&m.leaving(a.note, t) == 0 && (a.was.text != a.text || a.was.past != a.past) && !m.exhausted() {
			m.known |= m.found(a.note, t, m.fitting(a.note, t))
		}
	}
	if a.was.text == a.text && a.was.past == a.past {
		m.writeBuffer(a.editor, step{n: a.n})
		return
	}
	unseen := a.was.text.without(a.text)
	back := m.record(act{note: a.note, identity: a.was.identity, was: a.was.text, text: a.was.text, by: m.name, past: a.removal})
	m.known, m.own, m.unsaved = m.known|back, m.own|back, m.unsaved|back
	m.writeBuffer(a.editor, step{n: a.n})
	// Limit: "gc and forget erase on purpose".
	if took := m.clock.Sub(a.began); !a.mount.dead && !m.hurt && !m.forgot && !m.collected {
		m.acts[back.first()].wrote = unseen
		m.hold(a.was.text)
		m.occurred[slowSave] = m.occurred[slowSave] || len(unseen) > 0 && took > settle.Grace
	}
}
