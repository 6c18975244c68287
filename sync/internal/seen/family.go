package seen

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const (
	maxSightings = 1 << 16
	processCost  = 16 // in sightings
	maxSessions  = 64 // that are remembered by id, in case they are resumed
)

// Info is what the system knows of a process.
type Info struct {
	Start  uint64
	Parent int
	Leader int // of its Unix session
}

// A member is a process, and its place among the others.
type member struct {
	*memory
	process settle.Process
	parent  *member
	leader  *member // of its Unix session; nil if that is pid 1, or unknown
	sid     int
	agent   bool
	reading *reading
	command *reading // by it and those below it, if an agent started it
}

// A memory is what a process and those below it have seen. An agent's passes to the process that
// resumes its session.
type memory struct {
	notes   map[note.Name]*knowledge
	session string // the agent's id for it, if any
}

// A family is the processes that have used the notes, and their ancestors.
type family struct {
	lookup   func(pid int) (Info, bool)
	members  map[settle.Process]*member // without their names
	sessions []*memory                  // the latest last
	cost     int
}

// Meet finds a process's relatives while it is there to be asked. Its save may be captured after it has gone.
func (f *family) Meet(p settle.Process) { f.member(p) }

// member returns a process's entry, or nil if the process is unknown.
func (f *family) member(p settle.Process) *member {
	p.Name = ""
	if m := f.members[p]; m != nil || p.PID == 0 {
		return m
	}
	f.bound()
	info, there := f.lookup(p.PID)
	if !there || info.Start != p.Start {
		info = Info{Start: p.Start}
	}
	return f.add(p.PID, info)
}

func (f *family) add(pid int, info Info) *member {
	m := &member{memory: &memory{}, process: settle.Process{PID: pid, Start: info.Start}, sid: info.Leader}
	f.members[m.process] = m
	f.cost += processCost
	m.parent = f.relative(info.Parent)
	if m.parent != nil && m.parent.sid == m.sid {
		m.leader = m.parent.leader
	} else {
		m.leader = f.relative(m.sid)
	}
	return m
}

// relative returns the entry of a process that is known only by its number. Pid 1 is nobody's.
func (f *family) relative(pid int) *member {
	if pid <= 1 {
		return nil
	}
	info, _ := f.lookup(pid) // a session may outlive its leader
	if m := f.members[settle.Process{PID: pid, Start: info.Start}]; m != nil {
		return m
	}
	return f.add(pid, info)
}

// chain yields a process and then its ancestors in its session, nearest first. The last stands for the
// session: the nearest agent, or with none the leader of the Unix session.
func (m *member) chain() iter.Seq[*member] {
	return func(yield func(*member) bool) {
		agent := m.underAgent()
		for at := m; at != nil && (agent || at.sid == m.sid); at = at.parent {
			if !yield(at) || at.agent || !agent && at == m.leader {
				return
			}
		}
		if m != nil && m.leader != nil {
			yield(m.leader)
		}
	}
}

// Started reports whether one process is an ancestor of another.
func (f *family) Started(ancestor, p settle.Process) bool {
	above := f.member(ancestor)
	for m := f.member(p); m != nil && m.parent != nil; m = m.parent {
		if m.parent == above {
			return true
		}
	}
	return false
}

func (m *member) underAgent() bool {
	for ; m != nil; m = m.parent {
		if m.agent {
			return true
		}
	}
	return false
}

// head returns the process that stands for a member's session.
func (m *member) head() (head *member) {
	for at := range m.chain() {
		head = at
	}
	return head
}

// AgentOf returns the nearest agent that a process is or was started by, or zero.
func (f *family) AgentOf(p settle.Process) settle.Process {
	if head := f.member(p).head(); head != nil && head.agent {
		return head.process
	}
	return settle.Process{}
}

// sessionMemory stands for the session that a member is in now. It is nil for an unknown process.
func (m *member) sessionMemory() *memory {
	if head := m.head(); head != nil {
		return head.memory
	}
	return nil
}

// Introduce says that a process is an agent, and gives its session's id if that is known. A process
// with a new id starts afresh, and one with an old id knows what that session saw.
func (f *family) Introduce(agent settle.Process, session string) {
	m := f.member(agent)
	if m == nil {
		return
	}
	m.agent = true
	if session == "" || session == m.session {
		return
	}
	next := &memory{session: session}
	if i := slices.IndexFunc(f.sessions, func(old *memory) bool { return old.session == session }); i >= 0 {
		next = f.sessions[i]
		f.sessions = slices.Delete(f.sessions, i, i+1)
	}
	if m.session == "" { // it saw this as it started
		for name, k := range m.notes {
			f.knowledge(next, name).learn(k)
		}
	}
	m.memory, f.sessions = next, append(f.sessions[max(0, len(f.sessions)+1-maxSessions):], next)
}

func (f *family) knowledge(m *memory, name note.Name) *knowledge {
	k := m.notes[name]
	if k == nil {
		if m.notes == nil {
			m.notes = map[note.Name]*knowledge{}
		}
		k = &knowledge{}
		m.notes[name] = k
		f.cost++
	}
	return k
}

// bound keeps the memory in check. The processes that have ended go first, and then what those know
// that read most, such as a search of every note.
func (f *family) bound() {
	if f.cost <= maxSightings {
		return
	}
	memories := map[*memory]bool{}
	for p, m := range f.members {
		if info, there := f.lookup(p.PID); there && info.Start == p.Start {
			memories[m.memory] = true
		} else {
			delete(f.members, p)
		}
	}
	for _, m := range f.sessions {
		memories[m] = true
	}
	f.cost = 0 // the living are few, and counting them could only make this run again and again
	for _, m := range slices.SortedFunc(maps.Keys(memories), func(a, b *memory) int { return cmp.Compare(len(a.notes), len(b.notes)) }) {
		if f.cost+len(m.notes) > maxSightings*3/4 {
			m.notes = nil
		}
		f.cost += len(m.notes)
	}
}
