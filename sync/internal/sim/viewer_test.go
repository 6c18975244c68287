package sim

import (
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/worktree"
)

// A viewer is what the user of one machine can be sure of, from their own acts and from commands that
// reported success.
type viewer struct {
	known    acts // made here, or brought by a completed sync
	seen     acts // of those, the ones that the folder has had time to show
	behind   acts // what the notes' own files hold, or came from
	own      acts // made here
	filtered acts // made here by a filter whose session was behind
	unmarked acts // made here from an old read, with no room to store that
	unshown  acts // made here by a command that had no room to write the file
	unsaved  acts // made here since the last command
	reviewed int  // how many acts there were when its moves were last reviewed
	cached   int  // how many there were when its cache was last lost
	amnesic  bool // the cache was lost, and no sync has completed since

	held map[string]bool // lines that have been in the folder since it last settled
	last map[string]text // each note's own file, when it was last looked at
}

func newViewer() viewer {
	return viewer{known: origin, seen: origin, held: map[string]bool{}, last: map[string]text{}}
}

func (m *machine) clonedViewer() viewer {
	v := m.viewer
	v.held, v.last = maps.Clone(v.held), maps.Clone(v.last)
	return v
}

// A view is a note as someone read it.
type view struct {
	note     string
	text     text
	identity identities
	past     acts // what an edit of it replaces
}

func (m *machine) shown(path string) text {
	if n := m.folder.names[path]; n != nil {
		return textOf(n.data)
	}
	return absent
}

func (m *machine) siblings(path string) []string {
	return slices.DeleteFunc(m.folder.paths(), func(file string) bool { return !note.IsSibling(file) || noteOf(file) != path })
}

// doubtRecords is doubt for when the files remain: the lines that their notes still have are owed.
func (m *machine) doubtRecords(unsafe acts) {
	for i := range unsafe.all() {
		a := &m.acts[i]
		a.past = 0
		a.wrote = slices.DeleteFunc(slices.Clone(a.wrote), func(line string) bool {
			return !slices.ContainsFunc(notes, func(path string) bool {
				// What a copy's original still has says nothing of the copy.
				original := m.where(func(b act) bool { return b.note != a.note && slices.Contains(b.wrote, line) })&m.on(path)&(1<<i-1) != 0
				return m.keeps(path, m.shown(path), line, *a) && (!original || unsafe&m.on(path)>>i != 0)
			})
		})
	}
}

// view reads a note, and the siblings that are about to be dismissed. If no other is left, the user has
// been shown all that this machine has heard of.
func (m *machine) view(path string, dismissed ...string) view {
	v := view{note: path, text: m.shown(path)}
	v.identity = m.identify(path, v.text)
	if m.amnesic {
		return v
	}
	if v.past = m.behind & m.on(path); m.unsaved&m.on(path) == 0 {
		v.past |= m.seen & m.leaving(path, v.text)
	}
	if len(m.siblings(path)) == len(dismissed) {
		v.past |= m.seen & m.on(path)
	}
	v.past &^= m.unshown & m.where(func(a act) bool { return a.was == v.text && a.text != v.text }) // its file is yet to be written
	for _, sibling := range m.siblings(path) {
		if m.shown(sibling) == absent && !slices.Contains(dismissed, sibling) {
			v.past &^= m.leaving(path, absent) // a notice that is left standing is not answered, whoever deleted
		}
	}
	return v
}

// did records that a user who had a view, and perhaps was shown more, left a text in its place.
func (m *machine) did(over view, left text, alsoShown ...text) acts {
	identity := over.identity
	if left != over.text && left != absent && slices.Contains(alsoShown, left) {
		identity = m.fitting(over.note, left)
	}
	return m.placed(identity, over, left, alsoShown...)
}

// placed is did for a text that is known to be of a certain note.
func (m *machine) placed(identity identities, over view, left text, alsoShown ...text) acts {
	m.dropLines(over.text, over.identity, left, identity)
	for _, t := range alsoShown {
		if t != left && t != absent {
			m.dropLines(t, m.fitting(over.note, t), left, identity)
		}
	}
	draft := !m.published(over.note, over.text) || m.own&m.leaving(over.note, over.text)&^m.bucket.carried != 0
	exposed := (m.cloned || m.editors[over.note] != nil) && draft || len(m.inFlight) > 0 || m.p != nil && m.p.round != nil
	yielded := left != over.text && slices.Contains(alsoShown, left) // to a sibling, which undoes this machine's drafts
	undid := exposed && (yielded || len(alsoShown) == 0 && m.hasHad(over.note, left))
	wrote := left.without(append(alsoShown, over.text)...)
	if over.text == absent && m.leaving(over.note, left)&^m.own != 0 && !m.published(over.note, left) {
		wrote = nil // two new notes with one text are one version, and its other maker may have replaced it
	}
	if undid {
		wrote = nil // this counts as no change, so it yields to an edit of what it undid
	}
	// Limit: "Two new notes with the same name and text are one note".
	twins := m.leaving(over.note, left) &^ m.known
	if m.unplaced[view{note: over.note, text: left}] {
		twins = m.leaving(over.note, left)
	}
	if len(left.lines()) > 0 && left != absent && twins != 0 {
		defer m.unite(identity | m.identityOf(twins))
	}
	self := m.record(act{
		note: over.note, identity: identity, was: m.before(over), text: left, shown: alsoShown, by: m.name,
		past: over.past, undid: undid, wrote: wrote, looks: m.folder.looks.Load(),
	})
	m.known |= self
	m.own |= self
	m.unsaved |= self
	m.behind = m.behind&^m.on(over.note) | over.past | self
	delete(m.last, over.note)
	m.hold(left)
	m.changedSinceWipe(over.note)
	return self
}

// hasHad reports whether the user knows that a note has had a text.
func (m *machine) hasHad(path string, t text) bool {
	replaced := m.own & m.where(func(a act) bool { return a.note == path && a.was == t })
	return (m.known|m.own)&m.leaving(path, t) != 0 || t != absent && replaced != 0
}

// before returns what a note's file held, which for a stale writer is not what the writer saw.
func (m *machine) before(over view) text {
	if t, ok := m.last[over.note]; ok {
		return t
	}
	return over.text
}

// dropLines comes before the act that leaves one text where another was shown. A line that both have
// still leaves the note that was shown, if another note has taken its place.
func (m *machine) dropLines(shown text, from identities, left text, kept identities) {
	for _, line := range shown.lines() {
		if !left.has(line) {
			m.drops = append(m.drops, drop{line, len(m.acts), from})
		} else if from&^kept != 0 {
			m.drops = append(m.drops, drop{line, len(m.acts), from &^ kept})
		}
	}
}

// found records a text that ohmem will take for a new save, though no user has just made it.
func (m *machine) found(path string, t text, identity identities) acts {
	return m.record(act{note: path, identity: identity, was: t, text: t})
}

// unsure allows for a note's file not being all that the user might take it for, until it has settled.
func (m *machine) unsure(path string) {
	m.seen &^= m.on(path)
	m.behind &^= m.on(path)
}

func (m *machine) hold(t text) {
	for _, line := range t.lines() {
		m.held[line] = true
	}
}

func (m *machine) holds(line string) bool {
	return slices.ContainsFunc(m.folder.paths(), func(path string) bool { return note.IsMarkdown(path) && m.shown(path).has(line) })
}

// look follows every step.
func (m *machine) look() {
	m.reviewLosses()
	m.reviewMoves()
	for _, path := range m.folder.paths() {
		if n := m.folder.names[path]; note.IsMarkdown(path) {
			m.hold(textOf(n.data))
			m.checkPlace(path)
		}
	}
	for _, path := range notes {
		if m.saving != nil && m.saving.over.note == path {
			continue
		}
		m.checkOwn(path, m.last[path])
		m.last[path] = m.shown(path)
	}
}

// settled follows a command that found nothing in its way, and reports whether the folder is at rest.
func (m *machine) settled() bool {
	// Limit: "An unpublished edit that is undone counts as no change". Without a cache every note is one, so
	// the next pull undoes a wipe, and a full disk has kept the user from seeing it held before that.
	if m.hurt && m.amnesic {
		m.expectNoWipe()
	}
	status := m.p.replica.Summary()
	if m.saving != nil || m.hurt || slices.ContainsFunc(status.Held, func(h hold.Held) bool { return h.Reason != hold.Wipe }) {
		return false
	}
	m.folder.dropUnknown()
	m.reviewMoves()
	m.checkWipe()
	for path, n := range m.folder.names {
		// Limit: a file seen only within 25 ms of its creation cannot be told from the next to have its inode.
		n.settled = note.IsNote(path) && (n.changed > n.born || m.now().Sub(time.Unix(0, n.born)) > worktree.Fresh)
	}
	m.seen, m.unsaved = m.known, 0
	clear(m.held)
	m.look()
	m.checkHeld()
	m.checkListed(status.Dropped)
	return true
}

// synced follows a sync that brought everything that the store carried when it began.
func (m *machine) synced(carried acts) {
	if m.settle() && len(m.p.replica.Summary().Held) == 0 {
		m.known |= carried
		m.seen, m.amnesic = m.known, false
	}
}

// lostProcess allows for what a mount had been told, and had not yet stored.
func (m *machine) lostProcess() {
	for _, mv := range m.recentMoves() {
		mv.told = false
	}
	m.reviewed = 0
	// Limit: after a crash a filter's save is judged by its session's older read, so both versions may stay.
	for i := range (m.unsaved & m.filtered).all() {
		for j := range (m.unsaved & m.on(m.acts[i].note) >> i << i).all() {
			m.acts[j].past = 0
		}
		m.unsure(m.acts[i].note)
	}
	// A note that a dead mount leaves empty is taken for a save that failed, and is written again.
	for i := range (m.unsaved & m.where(func(a act) bool { return a.text == "" })).all() {
		m.doubt(1 << i)
		m.unsure(m.acts[i].note)
		m.expectNoWipe()
	}
}

// lostPower allows for saves that no command had acknowledged.
func (m *machine) lostPower() {
	m.blurMoves(m.unsaved)
	m.expectNoWipe()
	m.doubtRecords(m.unsaved)
	// Limit: a save from an old read that meets a full disk and then a crash is an ordinary edit.
	for i := range (m.unsaved & m.unmarked).all() {
		for _, line := range m.acts[i].was.without(m.acts[i].text) {
			m.drops = append(m.drops, drop{line, i, m.acts[i].identity})
		}
	}
	for i := range m.unsaved.all() {
		m.unsure(m.acts[i].note)
	}
	clear(m.last)
	for _, path := range m.folder.paths() {
		m.checkWhole(path)
	}
	for _, path := range notes { // a move may have outlasted the save before it
		t := m.shown(path)
		// So may the removal of a sibling, which then chooses the older text.
		chosen := m.unsaved&m.on(path)&m.where(func(a act) bool { return len(a.shown) > 0 && a.text != t && a.text == a.was }) != 0
		if t != "" && m.unsaved&m.on(path) != 0 && (chosen || m.leaving(path, t)&(m.known|m.own) == 0) {
			m.known |= m.found(path, t, m.identityOf(m.unsaved&m.on(path)))
		}
	}
}

// lostCache allows for what only the cache knew: unpublished deletions and resolutions, the origin of
// unpublished text, and which files were siblings.
func (m *machine) lostCache() {
	unsafe := m.known | m.own
	if !m.fragile {
		// Drafts that ended where they began were never sent, and a clone may still send the first of them.
		unsent := func(a act) bool { return a.undid || m.cloned && (a.text == absent || !m.published(a.note, a.text)) }
		unsafe &^= m.bucket.carried &^ m.where(unsent)
	}
	for line := range m.held {
		m.spilled[line] = m.spilled[line] || !m.holds(line)
	}
	for _, n := range m.folder.names {
		n.settled = false
	}
	// Limit: "Two new notes with the same name and text are one note", and without a cache every note is new.
	for _, path := range notes {
		if t := m.shown(path); len(t.lines()) > 0 {
			m.unplaced[view{note: path, text: t}] = true
			m.unite(m.identityOf(m.leaving(path, t)))
		}
	}
	m.amnesia, m.losses, m.cached = true, nil, len(m.acts)
	m.blurMoves(unsafe & m.own)
	m.release()
	m.doubtRecords(unsafe)
	m.known, m.seen, m.behind, m.amnesic = origin, origin, 0, true
	m.findUnpublished()
}

// findUnpublished allows for a machine without a cache taking each file that the store lacks for a new save.
func (m *machine) findUnpublished() {
	for _, path := range notes {
		if t := m.shown(path); t != absent && (m.fragile || !m.published(path, t)) {
			m.known |= m.found(path, t, m.fitting(path, t))
		}
	}
}

func (m *machine) lostFolder() {
	maps.Copy(m.spilled, m.held)
	m.seen, m.behind = origin, 0
	clear(m.last)
	clear(m.editors)
}
