package sim

import "slices"

// identities is a set of notes, each the same note under whatever name. A name keeps its note through
// edits, deletion and being written again. A rename takes the note along, and leaves a new one under the
// old name. A copy is an edit of the note that has the name it is copied to.
//
// An act has several when the files cannot tell them apart.
type identities uint64

// A move is a rename that a user made.
type move struct {
	left, arrived int // its two acts
	note          identities
	displaced     identities // what had the new name
	file          *inode
	told          bool // ohmem was told of it, by the mount or a command
	traceable     bool // its file had a baseline, and has been a note ever since
	blurred       bool
}

func (w *witness) newIdentity() identities {
	w.named++
	return 1 << (w.named - 1)
}

func (w *witness) identityOf(s acts) (ids identities) {
	for i := range s.all() {
		ids |= w.acts[i].identity
	}
	return ids
}

// fitting returns the notes that have had this name, and have each had all of a text's lines.
func (w *witness) fitting(path string, t text) identities {
	ids := w.identityOf(w.on(path))
	for _, line := range t.lines() {
		var having identities
		for i := range w.acts {
			if w.acts[i].text.has(line) {
				having |= w.acts[i].identity
			}
		}
		ids &= having
	}
	return ids
}

// confusable returns some notes and all that the files could not tell from them.
func (w *witness) confusable(ids identities) identities {
	for was := identities(0); was != ids; {
		was = ids
		for _, a := range w.acts {
			if a.identity&ids == 0 {
				continue
			}
			if ids |= a.identity; a.text != absent { // heads with one body are one version
				ids |= w.fitting(a.note, a.text)
			}
		}
	}
	return ids
}

// keeps reports whether a text under a name has a line, and is of the note that the line was written to.
func (w *witness) keeps(path string, t text, line string, writing act) bool {
	if !t.has(line) || path == writing.note {
		return t.has(line)
	}
	ids := w.fitting(path, t)
	return ids&writing.identity != 0 || ids&w.confusable(writing.identity) != 0
}

// identify returns the note that a user changes by writing to a name.
func (m *machine) identify(path string, t text) identities {
	if t != absent {
		return m.fitting(path, t)
	}
	gone := m.leaving(path, absent)
	if recent := m.unsaved & m.behind & m.on(path); recent != 0 && gone&(1<<recent.last()) != 0 {
		return m.acts[recent.last()].identity
	}
	standing := gone
	for i := range m.seen.all() {
		standing &^= m.acts[i].past
	}
	if standing == 0 {
		return m.identityOf(gone)
	}
	return m.identityOf(standing)
}

// link says that from an act on, what was done to some notes may have been done to others.
func (w *witness) link(since int, these, others identities) {
	for i := since; i < len(w.acts); i++ {
		if w.acts[i].identity&these != 0 {
			w.acts[i].identity |= others
		}
	}
	for i, d := range w.drops {
		if d.act >= since && d.from&these != 0 {
			w.drops[i].from |= others
		}
	}
	for _, mv := range w.moves {
		if mv.left > since && mv.note&these != 0 {
			mv.note |= others
		}
		if mv.arrived > since && mv.displaced&these != 0 {
			mv.displaced |= others
		}
	}
}

func (w *witness) unite(ids identities) { w.link(0, ids, ids) }

// blur allows for a move being taken for a deletion or rewrite under the old name, and a save under the new.
func (w *witness) blur(mv *move) {
	if !mv.blurred {
		mv.blurred = true
		w.link(mv.arrived, mv.note, mv.displaced)
		w.link(mv.left, w.acts[mv.left].identity, mv.note)
	}
}

// blurMoves allows for the loss of all record of the moves among some acts.
// Limit: "Unpublished revisions are on one machine", and "A save is as durable as its program made it".
func (w *witness) blurMoves(lost acts) {
	for _, mv := range w.moves {
		if lost&(1<<mv.left) != 0 {
			w.blur(mv)
		}
	}
}

func (m *machine) recentMoves() []*move {
	return slices.DeleteFunc(slices.Clone(m.moves), func(mv *move) bool { return m.unsaved&(1<<mv.left) == 0 })
}

// reviewMoves works out what the files can still show of the changes since the folder was at rest.
func (m *machine) reviewMoves() {
	if m.unsaved == 0 || m.reviewed == len(m.acts) {
		return
	}
	m.reviewed = len(m.acts)
	for _, mv := range m.recentMoves() {
		// Limit: "Only a mount sees every save". Without one a move is known by its inode, so it is not if the
		// file was replaced or removed, before or after the move, since the last scan.
		if !slices.ContainsFunc(notes, func(path string) bool { return m.folder.names[path] == mv.file }) {
			mv.traceable = mv.traceable && m.unsaved>>(mv.arrived+1)&(m.on(m.acts[mv.arrived].note)>>(mv.arrived+1)) == 0
		}
		if !mv.told && !mv.traceable {
			m.blur(mv)
		}
		// Nor is a name that the file only passed through. What had that name was deleted or rewritten.
		for _, next := range m.recentMoves() {
			if left := m.acts[next.left]; !mv.told && next.left > mv.arrived && left.note == m.acts[mv.arrived].note {
				m.link(next.left, left.identity, mv.displaced)
			}
		}
	}
	for gone := range (m.unsaved & m.deletions()).all() {
		m.matchByText(gone)
	}
}

// deletions returns the acts that left a name empty, other than by a move that ohmem must recognise.
func (w *witness) deletions() acts {
	s := w.where(func(a act) bool { return a.text == absent && a.was != absent })
	for _, mv := range w.moves {
		if !mv.blurred {
			s &^= 1 << mv.left
		}
	}
	return s
}

// matchByText allows for the last resort in docs/sync.md, "Moves": a note that went is taken to have moved
// to the one note that newly appeared with its text.
func (m *machine) matchByText(gone int) {
	earlier := m.unsaved & m.on(m.acts[gone].note) & (1<<(gone+1) - 1)
	for i := range (m.unsaved &^ m.on(m.acts[gone].note)).all() {
		a := m.acts[i]
		had := m.where(func(b act) bool { return b.was == a.text }) & earlier
		appeared := m.where(func(b act) bool { return b.note == a.note && b.was == absent }) & m.unsaved
		if a.text == absent || had == 0 || appeared == 0 || m.hasTwin(i) {
			continue
		}
		ids := m.fitting(m.acts[gone].note, a.text)
		m.link(i, a.identity, ids)
		m.guessed |= 1<<gone | 1<<i
	}
}

// hasTwin reports whether another new note has the same text, and ohmem saw neither before the other.
func (m *machine) hasTwin(i int) bool {
	a := m.acts[i]
	for j := range (m.unsaved &^ m.on(a.note)).all() {
		b := m.acts[j]
		if b.text == a.text && b.was == absent && !b.moved && b.looks == a.looks && (m.unsaved&m.on(b.note)).count() == 1 {
			return true
		}
	}
	return false
}

// sources returns the acts whose lines a merge may bring under a name: its own, and those under each name
// from which a note was moved to it.
func (w *witness) sources(path string) (s acts) {
	ids := w.identityOf(w.where(func(a act) bool { return a.note == path && a.moved && a.text != absent }) | w.guessed&w.on(path))
	departures := w.where(func(a act) bool { return a.moved && a.text == absent }) | w.guessed
	for _, other := range notes {
		if other == path {
			s |= w.on(path)
		} else if departures&w.on(other) != 0 {
			s |= w.where(func(a act) bool { return a.note == other && a.identity&ids != 0 })
		}
	}
	return s
}
