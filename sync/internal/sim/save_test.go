package sim

import (
	"os"
	"time"

	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/settle"
)

// A save is a program putting text in a note.
type save struct {
	over view
	text text
	by   settle.Process
	then func(acts) // once the text is in the file

	session    *session // that its process is in, if any
	overlapped bool     // another program uses the note while it is open

	mount   *process // that it goes through, if any
	handle  settle.Handle
	flags   int
	written int // bytes, so far
	file    *inode
	began   time.Time
	fresh   bool // it created the file
	risky   bool // the disk was full, so the text that it truncated may be nowhere else
}

// create makes a file for a program. None is so quick that its file is born within one timestamp of the
// last change to another that had its number, which nothing could tell from a rename.
func (m *machine) create(path string) *inode {
	if m.folder.stamps[m.folder.freeNumber()] == m.folder.stamp() {
		m.clock = m.clock.Add(stampStep)
	}
	return m.folder.create(path)
}

// mount returns the process that sees the user's file operations, if any does.
func (m *machine) mount() *process {
	if m.p != nil && m.p.mounted && !m.racing {
		return m.p
	}
	return nil
}

// do carries out a file operation, and reports whether it succeeded. Through a dead mount none does.
func (m *machine) do(mount *process, op settle.Op, effect func()) bool {
	if mount == nil {
		if effect(); m.p != nil && m.p.mounted {
			m.p.changed = append(m.p.changed, op.Path)
			if op.To != "" {
				m.p.changed = append(m.p.changed, op.To)
			}
		}
		return true
	}
	m.typing = true
	defer func() { m.typing = false }()
	return !mount.dead && mount.replica.Do(op, func() error {
		if !mount.dead {
			effect()
		}
		return mount.alive()
	}) == nil
}

// save writes a note in one of the ways that programs do.
func (m *machine) save(s *save, how manner) {
	s.mount, s.began = m.mount(), m.clock
	path := s.over.note
	for _, line := range s.text.without(s.over.text) {
		if m.authors[line].save == nil {
			m.authors[line] = author{s, m, m.hurt}
		}
	}
	switch how {
	case byTool:
		m.command(s.over, s.text, func(r *replica.Replica) error {
			_, err := r.Write(replica.Edit{Path: path, Program: "tool", By: s.by}, []byte(s.text))
			return err
		})
	case byRename:
		temporary := "." + string(m.name) + ".tmp"
		m.do(s.mount, settle.Op{Kind: settle.Rename, Path: temporary, To: path, By: s.by}, func() {
			n := m.create(temporary)
			n.data, n.durable = string(s.text), string(s.text)
			m.folder.rename(names{temporary: nil, path: n})
			m.saved(s)
		})
	default:
		if m.open(s, how); how != slowly {
			m.finishSave()
		}
	}
}

func (m *machine) open(s *save, how manner) {
	path, flags := s.over.note, os.O_WRONLY|os.O_TRUNC
	if n := m.folder.names[path]; n == nil {
		flags |= os.O_CREATE
	} else if how == appending && (s.overlapped || n.data == string(s.over.text)) {
		flags = os.O_WRONLY | os.O_APPEND
	}
	m.expectNoWipe()
	s.handle, s.flags = settle.Handle(m.next()), flags
	m.do(s.mount, settle.Op{Kind: settle.Open, Path: path, Handle: s.handle, Flags: flags, By: s.by}, func() {
		if s.file = m.folder.names[path]; s.file == nil {
			s.file, s.fresh = m.create(path), true
		}
		s.file.open, m.saving, m.folder.writing = true, s, s.file
		if flags&os.O_TRUNC != 0 {
			m.folder.write(s.file, "")
			s.risky = m.hurt
		}
	})
}

// finishSave lets the program that has a note open write and close it.
func (m *machine) finishSave() {
	m.finishAside()
	s := m.saving
	if s == nil {
		return
	}
	if s.overlapped {
		m.finishOverlapped(s)
		return
	}
	if m.do(s.mount, s.op(settle.Write, s.data()), func() {
		m.fill(s, s.data())
		m.saving, s.file.open = nil, false
		m.saved(s)
	}) {
		m.do(s.mount, s.op(settle.Flush, ""), func() {})
		m.do(s.mount, s.op(settle.Release, ""), func() {})
	}
}

func (s *save) op(kind settle.OpKind, data string) settle.Op {
	return settle.Op{Kind: kind, Path: s.over.note, Handle: s.handle, By: s.by, Offset: int64(s.written), Data: data}
}

// data is what the program has yet to write.
func (s *save) data() string {
	if s.appends() {
		return string(s.text[len(s.over.text):])
	}
	return string(s.text[s.written:])
}

// fill is a write as the disk does it.
func (m *machine) fill(s *save, data string) {
	old, at := s.file.data, min(s.written, len(s.file.data))
	if s.appends() {
		at = len(old)
	}
	data = old[:at] + data + old[min(at+len(data), len(old)):]
	// A program that leaves an empty file after a power cut has lost its own text.
	if m.folder.write(s.file, data); s.file.durable == "" {
		s.file.durable = data
	}
	s.file.foreign, s.file.edited = true, true // should a power cut give it back a sibling's name
}

func (m *machine) saved(s *save) {
	if len(s.over.text.lines()) > 0 { // a move may have been blurred while the file was open
		s.over.identity |= m.fitting(s.over.note, s.over.text)
	}
	self := m.did(s.over, s.text)
	if s.then != nil {
		s.then(self)
	}
}

// command has ohmem itself change a note. If that fails, the change may or may not have been recorded.
func (m *machine) command(over view, left text, run func(*replica.Replica) error, alsoShown ...text) {
	m.run(m.did(over, left, alsoShown...), run)
}

// run gives the command that some acts stand for.
func (m *machine) run(made acts, command func(*replica.Replica) error) {
	m.typing = true
	defer func() { m.typing = false }()
	if err := command(m.p.replica); err != nil || m.p.dead || m.hurt {
		m.doubt(made)
		for i := range made.all() {
			if m.unsure(m.acts[i].note); m.hurt && m.shown(m.acts[i].note) != m.acts[i].text {
				m.unshown |= 1 << i
			}
		}
		if !m.hurt {
			m.succeeded(err)
		}
	}
}
