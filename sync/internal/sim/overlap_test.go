package sim

import (
	"os"

	"ohmem/sync/internal/settle"
)

// overlap has one program open a note, to save it in place or to append, and a second use it meanwhile.
// The first goes on when the user next does anything. Without a mount they would mix as on any disk.
func (m *machine) overlap(s step) {
	if !m.prepare(plain) || m.mount() == nil || len(m.shown(s.note).lines()) == 0 {
		return
	}
	v, other := m.view(s.note), m.newProcess()
	line := m.newLine()
	first := &save{over: v, text: v.text.with(line, 0), by: m.newProcess(), mount: m.mount(), began: m.clock, overlapped: true}
	how := appending
	if s.verb != "during-append" {
		how, first.text = plain, v.text.with(line, 1)
		m.show(s.note, first.by)
	}
	if s.how != reading && s.how != appending {
		m.show(s.note, other)
	}
	if m.open(first, how); m.saving == nil || s.verb == "during-write" && !m.writeFirstLine(first) {
		return
	}
	switch s.how {
	case reading, overtaken:
		m.readDuring(first, other, s.how)
	case removing:
		m.unlink(first.over, other)
	case appending:
		m.saveDuring(first, &save{over: v, text: v.text.with(m.newLine(), 0), by: other, overlapped: true}, s.how)
	default:
		m.saveDuring(first, &save{over: v, text: v.text.with(m.newLine(), s.n), by: other}, s.how)
	}
}

// writeFirstLine leaves a save half done. Should its program get no further, that is what it saved.
func (m *machine) writeFirstLine(s *save) bool {
	part := s.text.first(1)
	return m.do(s.mount, s.op(settle.Write, string(part)), func() {
		m.fill(s, string(part))
		// Limit: if the mount dies now, the text that was being replaced stays, in conflict with this half.
		half := s.over
		half.past = 0
		m.unsure(half.note)
		s.over.past |= m.did(half, part)
		s.over.text, s.written = part, len(part)
	})
}

// readDuring leaves an editor with what the file has just now. If that is no version, it was shown none.
func (m *machine) readDuring(first *save, by settle.Process, how manner) {
	v, op := first.over, settle.Op{Kind: settle.Read, Path: first.over.note, By: by}
	if !first.appends() {
		v.text, v.past = m.shown(v.note), 0
		if how == overtaken {
			op.Kind = settle.Disturb
		}
	}
	if m.do(first.mount, op, func() {}) {
		m.editors[v.note] = &editor{view: v, by: by, mount: first.mount}
	}
}

func (m *machine) saveDuring(first, second *save, how manner) {
	m.saving = nil
	m.save(second, how)
	if m.folder.writing = first.file; m.saving == nil {
		m.saving, first.file.open = first, true
	} else if m.saving.file != first.file {
		first.file.open = false // the mount has died
	}
}

func (s *save) appends() bool { return s.flags&os.O_APPEND != 0 }

// finishOverlapped writes and closes a file that may no longer be the note's, or not this program's alone.
// Its text is owed once the mount has answered, whether or not that reached the file.
func (m *machine) finishOverlapped(s *save) {
	path, data := s.over.note, s.data()
	if s.appends() && m.shown(path) != "" {
		opened := s.over.identity
		if s.over = m.view(path); s.over.text == absent { // the append follows its note, if that has moved
			s.over.identity |= opened
		}
		s.text = s.over.text.with(data, 0)
	}
	behind, direct := m.behind, false
	made := m.did(s.over, s.text)
	ok := m.do(s.mount, s.op(settle.Write, data), func() {
		direct = m.folder.names[path] == s.file
		m.fill(s, data)
	})
	if s.file.open = false; s.appends() && !direct {
		m.replaced[text(s.file.data)] = true
		for i := range (m.unshown & m.unsaved & m.on(path)).all() { // the append goes to the text that is about to be shown
			m.known |= m.found(path, m.acts[i].text.with(data, 0), m.acts[i].identity)
		}
	}
	if ok = ok && m.do(s.mount, s.op(settle.Flush, ""), func() {}); !s.mount.dead {
		m.saving = nil
		ok = m.do(s.mount, s.op(settle.Release, ""), func() {}) && ok
	}
	if !ok || s.mount.dead || m.hurt {
		m.doubt(made)
	}
	if !direct {
		m.behind = behind
		m.unsure(path)
	}
}
