package sim

import (
	"maps"
	"slices"
	"syscall"
	"time"

	"ohmem/sync/internal/note"
)

// faults are what is waiting to go wrong on a machine. Each step counts down in its n.
type faults struct {
	crash, full, request, racer *step

	offline  bool
	cutOff   bool  // until the end of this round
	powerCut *step // what killed the process, if it took the machine too
	hurt     bool  // a write has failed since the last command began
	races    int
}

// due counts a fault down, and returns and disarms it when its time has come.
func due(armed **step) *step {
	s := *armed
	if s == nil {
		return nil
	}
	if s.n--; s.n > 0 {
		return nil
	}
	*armed = nil
	return s
}

func (p *process) alive() error {
	if p.dead {
		return errDead
	}
	return nil
}

func (p *process) reading(file string) error {
	if !p.dead {
		p.m.race()
		p.m.detail("read", file)
	}
	return p.alive()
}

// writing comes before everything that a process does to its machine, so a crash can part any two.
func (p *process) writing(verb, object string) error {
	if p.dead {
		return errDead
	}
	if s := due(&p.m.crash); s != nil {
		p.m.die(s)
		return errDead
	}
	if verb != "remove" && due(&p.m.full) != nil {
		p.m.hurt = true
		p.m.detail("no room to "+verb, object)
		return syscall.ENOSPC
	}
	p.m.detail(verb, object)
	return nil
}

func (m *machine) mishap(verb string, writes bool) manner {
	s := m.request
	switch {
	case m.offline || m.cutOff:
		return refused
	case s == nil, s.how != plain && !writes, s.how != plain && s.n == 0 && verb != "swap", due(&m.request) == nil:
		return plain
	case s.how == plain:
		return refused
	}
	m.cutOff = s.how == stranded
	return s.how
}

func (m *machine) land() {
	for _, effect := range m.inFlight {
		_ = effect(&m.bucket) // nobody is waiting for the reply
	}
	m.inFlight = nil
}

// race has a save come at the worst moment, round any mount.
func (m *machine) race() {
	if m.typing || m.saving != nil || m.aside != nil {
		return
	}
	if s := due(&m.racer); s != nil {
		m.detail("race", s.note)
		m.races++
		m.racing = true
		m.edit(*s)
		m.racing = false
	}
}

func (m *machine) armCrash(s step) {
	if m.crash = &s; s.n == 0 {
		m.crash = nil
		m.die(&s)
	}
}

func (m *machine) die(s *step) {
	if m.detail(s.verb, ""); s.verb == "cut" {
		m.powerCut = s
	}
	if m.p != nil {
		m.p.dead = true
	}
}

// reap clears up after a crash.
func (m *machine) reap() {
	if m.powerCut == nil && (m.p == nil || !m.p.dead) {
		return
	}
	m.drop()
	m.lostProcess()
	torn := m.saving
	if torn != nil && torn.mount == nil {
		if torn = nil; m.powerCut != nil {
			m.finishSave()
		}
	}
	if torn != nil {
		m.saving, torn.file.open = nil, false
	}
	if m.powerCut != nil {
		m.folder.cut(m.powerCut.how)
		m.powerCut = nil
		m.lostPower()
	} else if m.hurt { // with the disk full, what a later save replaced was only in the process
		m.lostPower()
	}
	if torn != nil {
		m.retry(torn)
	}
}

// retry has the user start ohmem again after a save through the mount has failed.
func (m *machine) retry(torn *save) {
	if (torn.fresh || torn.over.text == absent) && m.shown(torn.over.note) == "" {
		m.doubt(m.unsaved & m.leaving(torn.over.note, absent)) // as if an editor had moved the file aside
		m.known |= m.found(torn.over.note, "", torn.over.identity)
		// Limit: if the crash has also hidden a move or a removal, the text that was last recorded there comes back.
		if m.unsaved&m.deletions()&m.on(torn.over.note) != 0 || slices.ContainsFunc(m.recentMoves(), func(mv *move) bool { return !mv.traceable && m.acts[mv.left].note == torn.over.note }) {
			for i := range (m.unsaved & m.on(torn.over.note)).all() {
				m.acts[i].past = 0
			}
		}
	}
	armed := m.faults
	m.faults = faults{}
	if torn.risky && m.shown(torn.over.note) == "" {
		m.doubt(m.did(torn.over, "") | m.unsaved&m.on(torn.over.note)) // Limit: "one that is replaced meanwhile is not in history"
		m.unsure(torn.over.note)
	}
	m.settle()
	m.faults = armed
}

func (m *machine) loseCache() {
	if m.exhausted() {
		return
	}
	m.finishSave()
	m.stop()
	clear(m.cache)
	m.startAfresh()
	m.lostCache()
}

// startAfresh leaves the files with no baselines.
func (m *machine) startAfresh() {
	for _, path := range m.folder.paths() {
		n := m.folder.names[path]
		if n.foreign = note.IsSibling(path); note.IsNote(path) && textOf(n.data) == absent {
			m.folder.rename(names{path: nil})
		}
		m.folder.sync(path)
	}
}

// loseFolder is a project that was removed, and cloned again at the same path.
func (m *machine) loseFolder() {
	if m.finishSave(); m.settle() && !m.exhausted() {
		held := m.heldWipe()
		m.stop()
		if m.unsaved == 0 {
			m.folderGoneAfterWipe(held)
			m.folder = newFolder(m.now)
			m.placement++
			m.lostFolder()
		}
	}
}

// clone makes a new machine from the whole disk of this one.
func (m *machine) clone() {
	name := 'A'
	for slices.ContainsFunc(m.machines, func(other *machine) bool { return other.name == name }) {
		name++
	}
	// A save that is not yet recorded would be recorded twice, as if made on both.
	if m.finishSave(); len(m.machines) >= maxMachines || !m.settle() {
		return
	}
	m.stop()
	twin := m.machine(name)
	m.cloned = true
	twin.skew = m.skew + time.Duration(name-'A')*time.Hour // or its files would come from the future
	twin.folder.copyFrom(m.folder)
	twin.cache, twin.placement, twin.pin, twin.mounts = maps.Clone(m.cache), m.placement, m.pin, m.mounts
	twin.settings, twin.viewer = m.settings, m.clonedViewer()
	twin.wipes, twin.collected = m.wipes.clone(), m.collected
}

func (m *machine) rollBack() {
	m.bucket = m.snapshot.clone()
	m.rollbacks++
	for _, other := range m.machines {
		if other.amnesic {
			other.findUnpublished()
		}
	}
}
