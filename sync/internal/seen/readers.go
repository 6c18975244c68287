// Package seen remembers who has seen which revision of each note, so that a save can be judged by what
// its writer knew. That is what the writing process has seen, or else its nearest relatives, up to its
// whole session. It is pure: it is told the time, and how processes are related. It never looks at a
// program's name.
package seen

import (
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// Readers is not safe for concurrent use.
type Readers struct {
	family
	authors
	order    uint64
	removals *simplelru.LRU[note.Name, Removal]
}

// New returns Readers that know nothing. lookup describes a process, if it is there.
func New(lookup func(pid int) (Info, bool)) *Readers {
	removals, _ := simplelru.NewLRU[note.Name, Removal](keptRevisions, nil) // it fails only for a size below 1
	return &Readers{
		family:  family{lookup: lookup, members: map[settle.Process]*member{}},
		authors: newAuthors(), removals: removals,
	}
}

// A Read is a process opening a note.
type Read struct {
	By    settle.Process
	Name  note.Name
	Rev   note.ID // what the file was last captured as
	Torn  bool    // it is being rewritten
	Ahead bool    // it has changes that are yet to be captured
	Notes int     // how many the vault has
	At    time.Time
}

// Opened takes note of a read.
func (rs *Readers) Opened(r Read) {
	m := rs.member(r.By)
	if m == nil {
		return
	}
	rs.bound()
	m.reading = m.reading.with(r, m, m.agent)
	run := m.reading
	k := rs.knowledge(m.memory, r.Name)
	if last := k.own.last(); last != nil && last.reading == run && last.rev == r.Rev && !last.torn && !last.passed && !r.Torn && !r.Ahead {
		return
	}
	s := rs.sighting(sighting{rev: r.Rev, at: r.At, reading: run, torn: r.Torn})
	k.own, k.read = k.own.with(s), true
	if run.searches() {
		return
	}
	for above := range m.chain() {
		if above != m {
			rs.tell(above, r.Name, s)
		}
		if above.parent != nil && above.parent.agent && !above.agent {
			above.command = above.command.with(r, above, true)
			s.command = above.command
		}
	}
}

func (rs *Readers) sighting(s sighting) *sighting {
	rs.order++
	s.order = rs.order
	return &s
}

func (rs *Readers) tell(m *member, name note.Name, s *sighting) {
	k := rs.knowledge(m.memory, name)
	k.below = k.below.with(s)
}

// Shown says that an agent has been given the whole text of a revision.
func (rs *Readers) Shown(agent settle.Process, name note.Name, rev note.ID) {
	if m := rs.member(agent); m != nil {
		rs.bound()
		rs.tell(m, name, rs.sighting(sighting{rev: rev}))
	}
}

// Disturb says that a note has changed under a process that still has it open to read.
func (rs *Readers) Disturb(by settle.Process, name note.Name) {
	if s := rs.lastRead(by, name); s != nil {
		s.torn = true
	}
}

func (rs *Readers) lastRead(by settle.Process, name note.Name) *sighting {
	if m := rs.member(by); m != nil && m.notes[name] != nil {
		if s := m.notes[name].own.last(); s != nil && s.reading != nil {
			return s
		}
	}
	return nil
}
