package sim

import (
	"fmt"
	"slices"
	"time"

	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// thought is the least time that a model or a person takes over an answer.
const thought = time.Second

// A session is an agent or a shell, with the processes that it starts.
type session struct {
	head  settle.Process
	kind  manner
	acted time.Time
	reads []view   // by the agent's own process
	heard *process // that an agent's hook last ran against
}

func (m *machine) lookup(pid int) (seen.Info, bool) {
	info, there := m.processes[pid]
	return info, there
}

// newProcess starts a program in a Unix session of its own.
func (m *machine) newProcess() settle.Process {
	pid := m.next() + 1
	m.processes[pid] = seen.Info{Parent: 1, Leader: pid}
	return settle.Process{PID: pid, Name: "program"}
}

// newSession starts an agent or a shell. All of a machine's agents are started from its shell, so only
// their hooks tell them apart.
func (m *machine) newSession(kind manner) *session {
	if kind == inShell {
		return &session{head: m.newProcess(), kind: kind}
	}
	return &session{head: m.child(m.session(inShell).head), kind: kind}
}

// session returns the machine's one long-lived session of a kind.
func (m *machine) session(kind manner) *session {
	if m.sessions[kind] == nil {
		m.sessions[kind] = m.newSession(kind)
	}
	return m.sessions[kind]
}

func (m *machine) child(parent settle.Process) settle.Process {
	p := m.newProcess()
	m.processes[p.PID] = seen.Info{Parent: parent.PID, Leader: m.processes[parent.PID].Leader}
	return p
}

// hand returns the process that does a session's next file operation.
func (m *machine) hand(s *session) settle.Process {
	if s.kind == agentItself {
		return s.head
	}
	return m.child(s.head)
}

// prompt is prepare for a session, if there is one. It takes time to think, and an agent's hook runs.
func (m *machine) prompt(s *session) bool {
	if s == nil {
		return m.prepare(plain)
	}
	m.finishSave()
	if m.reap(); m.clock.Sub(s.acted) < thought {
		m.tick(thought)
	}
	if !m.prepare(plain) {
		return false
	}
	if s.acted = m.clock.Add(stampStep); s.kind != inShell && m.p != nil {
		m.p.replica.Introduce(s.head, fmt.Sprint(s.head.PID))
		s.heard = m.p
	}
	return true
}

// show has a process read a note, and reports whether it could.
func (m *machine) show(path string, by settle.Process) bool {
	return m.mount() == nil || m.do(m.mount(), settle.Op{Kind: settle.Read, Path: path, By: by}, func() {})
}

// glance has another agent read a note, which tells the first nothing.
func (m *machine) glance(s step) {
	if other := m.newSession(byAgent); m.prepare(plain) && m.shown(s.note) != absent {
		if m.p != nil {
			m.p.replica.Introduce(other.head, "")
		}
		m.show(s.note, m.hand(other))
	}
}

// amend has the session that read a note change it without a look: with a filter such as sed -i, or by
// an append. The session knows its own change, and no more of the note than before.
func (m *machine) amend(s step) {
	e := m.editors[s.note]
	if e == nil || e.session == nil || !m.prompt(e.session) || m.editors[s.note] != e || m.shown(s.note) == absent || e.mount != m.mount() {
		return
	}
	now, how := m.view(s.note), appending
	next := &save{over: now, text: now.text.with(m.newLine(), s.n), by: m.child(e.session.head), session: e.session}
	if s.verb == "filter" {
		if how = byRename; !m.show(s.note, next.by) {
			return
		}
	}
	// Limit: a filter that replaces a line which its session has not seen cannot be told from a tool that
	// rereads a note and writes its old text. Nor can any, once the old text is erased. Both versions may stay.
	unknown := now.past&^e.past&m.twoReads != 0 && len(now.text.without(next.text)) > 0 // it wrote that line, from an old read
	if unknown || len(now.text.without(next.text, e.text)) > 0 || how == byRename && (m.forgot || m.collected) && e.text != now.text {
		next.over.past &= e.past
		m.twoReads |= 1 << len(m.acts)
		defer m.unsure(s.note)
	}
	// Limit: an agent opens notes for its own ends too, so a second read does not show that its model saw the line.
	if i := slices.IndexFunc(e.session.reads, func(old view) bool {
		return old.note == s.note && len(now.text.without(next.text, old.text)) > 0
	}); i >= 0 {
		next.over.past &= e.session.reads[i].past
		m.twoReads |= 1 << len(m.acts)
		defer m.unsure(s.note)
	}
	next.then = func(self acts) {
		if how == byRename && e.text != now.text {
			m.filtered |= self
		}
		switch {
		case m.twoReads&self != 0: // so its session is not taken to know the result
			e.past &= next.over.past
		case e.text == now.text && e.past == now.past:
			e.past |= self
		}
		if e.text == now.text || len(next.text.without(e.text)) == 1 && len(now.text.without(e.text)) > 0 {
			m.dropAgain(e.text.without(next.text), self)
			e.text = next.text
		}
	}
	m.save(next, how)
	delete(m.processes, next.by.PID) // it exits, perhaps before its change is captured
}

// dropAgain records that an act also left out those of some lines, which its session had read, that others have dropped.
// Limit: "A line that one side removed stays removed", even if another machine puts it back.
func (m *machine) dropAgain(lines []string, self acts) {
	for _, line := range lines {
		if m.dropping(line) != 0 {
			m.drops = append(m.drops, drop{line, self.first(), m.acts[self.first()].identity})
		}
	}
}
