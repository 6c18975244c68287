package sim

import (
	"errors"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// A user is the person and the programs at one machine.
type user struct {
	viewer
	saving    *save              // a program has this note open, and has yet to write
	aside     *aside             // an editor has moved this note aside, and has yet to write the new file
	abandoned map[string]*aside  // by note: stale saves that a mount saw begin, and that never wrote it
	editors   map[string]*editor // by note
	sessions  map[manner]*session
	processes map[int]seen.Info // by id
	losses    []loss
	typing    bool // in the middle of an operation
	collected bool // has run gc
	racing    bool
}

func newUser() user {
	return user{
		viewer: newViewer(), abandoned: map[string]*aside{}, editors: map[string]*editor{},
		sessions: map[manner]*session{}, processes: map[int]seen.Info{},
	}
}

// prepare reports whether the user can go on to change a note.
func (m *machine) prepare(how manner) bool {
	if m.finishSave(); m.racing {
		return !m.exhausted()
	}
	if m.reap(); how == byTool && !m.settle() {
		return false
	}
	// A command would rightly be refused just after a save, so it waits for one that has raced with the report.
	races := m.races
	if m.reportChanges(); how == byTool && m.races != races && !m.settle() {
		return false
	}
	m.look()
	return !m.exhausted() && m.saving == nil && (m.p == nil || !m.p.dead)
}

// rewrite reads a note and saves what change makes of it.
func (m *machine) rewrite(s step, change func(text) text) {
	if !m.prepare(s.how) {
		return
	}
	v := m.view(s.note)
	next := &save{over: v, text: change(v.text), by: m.newProcess()}
	if next.text == v.text || next.text == absent || next.text == "" {
		return
	}
	if m.racing {
		next.then = func(acts) { m.displace(v.note, next.text) }
	}
	m.save(next, s.how)
}

// displace allows for a save that came as its file was being replaced, and so shows as the sibling.
func (m *machine) displace(path string, t text) {
	if (m.unsaved & m.on(path)).count() > 1 { // it joins a save that is not yet captured, and passes for read with it
		delete(m.editors, path)
	}
	m.unsure(path)
	for _, line := range t.lines() {
		m.roaming[line] = true
	}
}

func (m *machine) edit(s step) {
	m.rewrite(s, func(t text) text { return t.with(m.newLine(), s.n) })
}

func (m *machine) append(s step) { m.edit(step{note: s.note, how: appending}) }

// echo makes the edit that anyone else would make to the same text.
func (m *machine) echo(s step) {
	m.rewrite(s, func(t text) text { return t.with("- "+note.Sum([]byte(t)).String()[:4]+"\n", 0) })
}

// revert puts back an earlier text, byte for byte, be the note deleted or not.
func (m *machine) revert(s step) {
	m.rewrite(s, func(t text) text {
		earlier := slices.Collect((m.known & m.where(func(a act) bool { return a.note == s.note && a.text != t && a.text != absent })).all())
		earlier = slices.DeleteFunc(earlier, func(i int) bool { return m.own&(1<<i) == 0 && !m.published(s.note, m.acts[i].text) })
		if len(earlier) == 0 {
			return t
		}
		return m.acts[earlier[len(earlier)-1-s.n%len(earlier)]].text
	})
}

func (m *machine) remove(s step) {
	if !m.prepare(s.how) || m.shown(s.note) == absent {
		return
	}
	v := m.view(s.note)
	if s.how == byTool {
		m.command(v, absent, func(r *replica.Replica) error {
			_, err := r.Delete(replica.Edit{Path: s.note, Program: "tool"})
			return err
		})
		return
	}
	m.unlink(v, m.newProcess())
}

func (m *machine) unlink(v view, by settle.Process) {
	m.do(m.mount(), settle.Op{Kind: settle.Unlink, Path: v.note, By: by}, func() {
		m.folder.rename(names{v.note: nil})
		m.did(v, absent)
	})
}

// resolve settles a note against one of its siblings.
func (m *machine) resolve(s step) {
	if s.verb == "merge" {
		s.how = byTool
	}
	if !m.prepare(s.how) || len(m.siblings(s.note)) == 0 {
		return
	}
	sibling := m.siblings(s.note)[s.n%len(m.siblings(s.note))]
	v, theirs := m.view(s.note, sibling), m.shown(sibling)
	switch {
	case s.how == byTool && m.folder.names[sibling].foreign:
	case s.verb == "merge":
		m.merge(v, sibling)
	case s.how == byTool:
		left := map[string]text{"mine": v.text, "theirs": theirs}[s.verb]
		m.command(v, left, func(r *replica.Replica) error {
			_, err := r.Resolve(replica.Edit{Path: sibling, Program: "tool"}, replica.Choice(s.verb))
			return err
		}, theirs)
	case s.verb == "mine":
		m.do(m.mount(), settle.Op{Kind: settle.Unlink, Path: sibling, By: m.newProcess()}, func() {
			m.folder.rename(names{sibling: nil})
			m.did(v, v.text, theirs)
		})
	case theirs != absent || !m.folder.names[sibling].foreign:
		m.do(m.mount(), settle.Op{Kind: settle.Rename, Path: sibling, To: s.note, By: m.newProcess()}, func() {
			m.folder.rename(names{sibling: nil, s.note: m.folder.names[sibling]})
			m.did(v, theirs, theirs)
		})
	}
}

// merge drops no line: what it leaves out, someone else must have dropped.
func (m *machine) merge(v view, sibling string) {
	was := m.merging
	// Whoever asks for two texts to be merged makes them one note, whatever they were before.
	if theirs := m.shown(sibling); v.text != absent && theirs != absent {
		v.identity |= m.fitting(v.note, theirs)
		m.unite(v.identity)
	} else if m.deletions()&m.on(v.note) != 0 { // nor can the log tell a note from one written after its deletion
		m.unite(m.identityOf(m.on(v.note)))
	}
	m.merging, m.typing = true, true
	fact, err := m.p.replica.Resolve(replica.Edit{Path: sibling, Program: "tool"}, replica.MergeBoth)
	m.typing = false
	if errors.Is(err, history.ErrConflict) || errors.As(err, new(history.Missing)) {
		m.merging = was
	} else if !m.hurt && m.succeeded(err) && fact.HasBody() && fact.Matches([]byte(m.shown(v.note))) {
		v.text, m.merging = m.shown(v.note), was
		m.did(v, v.text)
	}
}
