package sim

import (
	"path"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/settle"
)

// copy writes one note's text under another name, be that taken or not.
func (m *machine) copy(s step) {
	m.rewrite(step{note: s.to, how: s.how}, func(text) text { return m.shown(s.note) })
}

func (m *machine) move(s step) {
	if !m.prepare(s.how) || m.shown(s.note) == absent || s.to == s.note {
		return
	}
	from, over, file, mount := m.view(s.note), m.view(s.to), m.folder.names[s.note], m.mount()
	op := settle.Op{Kind: settle.Rename, Path: s.note, To: s.to, By: m.newProcess()}
	at := s.note
	switch {
	case s.how == byTool && m.folder.names[s.to] == nil:
		m.run(m.moved(from, over, &move{file: file, told: true}), func(r *replica.Replica) error {
			_, err := r.Move(replica.Edit{Path: s.note, Program: "tool"}, s.to)
			return err
		})
		return
	case s.how == withFolder && path.Base(s.note) == path.Base(s.to) && m.filesBeside(s.note) == 1 && m.filesBeside(s.to) == 0:
		op.Path, op.To = path.Dir(s.note), path.Dir(s.to)
	case s.how == twoRenames:
		at = s.note + ".tmp"
		if !m.do(mount, settle.Op{Kind: settle.Rename, Path: s.note, To: at, By: op.By}, func() {
			m.folder.rename(names{s.note: nil, at: file})
		}) {
			return
		}
		if op.Path = at; mount != nil && mount.dead {
			mount = nil
		}
	}
	rename := func() {
		m.folder.rename(names{at: nil, s.to: file})
		// A power cut that left the note under its passing name would only hide it from the checks.
		m.folder.journal = slices.DeleteFunc(m.folder.journal, func(state names) bool { return state[s.note+".tmp"] != nil })
		m.moved(from, over, &move{file: file, told: mount != nil && at == s.note, traceable: file.settled})
	}
	if !m.do(mount, op, rename) && at != s.note && m.folder.names[at] == file {
		rename() // the mount has died, and the user finishes without it
	}
	m.occurred[movedUnseen] = m.occurred[movedUnseen] || mount == nil
}

func (m *machine) filesBeside(file string) int {
	return len(slices.DeleteFunc(m.folder.paths(), func(other string) bool { return !note.Within(other, path.Dir(file)) }))
}

// moved records both halves of a move.
func (m *machine) moved(from, over view, mv *move) acts {
	t := from.text
	mv.note, mv.displaced = from.identity, over.identity
	from.text = absent // which drops no line
	both := m.placed(m.newIdentity(), from, absent) | m.placed(mv.note, over, t, t)
	mv.left, mv.arrived = both.first(), both.last()
	m.acts[mv.left].moved, m.acts[mv.left].was, m.acts[mv.arrived].moved = true, t, true
	m.moves = append(m.moves, mv)
	for _, line := range t.lines() {
		m.roaming[line] = true
	}
	return both
}
