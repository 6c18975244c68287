package sim

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// smallestWipe is the "all of three or more" of docs/sync.md. There are too few notes for a wipe of ten.
const smallestWipe = 3

// wipes is what the user of one machine expects of held wipes.
type wipes struct {
	onHold   manner          // what the user does in the end about one
	withheld map[string]bool // notes whose deletion or emptying must not leave this machine
	wiped    acts            // of those, the ones that took away text which other machines have
	unsent   acts            // all on the notes that a wipe still keeps back at the end
	unproven bool            // ohmem has yet to see the wipe whole
}

func newWipes() wipes { return wipes{withheld: map[string]bool{}} }

func (w wipes) clone() wipes {
	w.withheld = maps.Clone(w.withheld)
	return w
}

func (w *wipes) release() {
	clear(w.withheld)
	w.wiped, w.unproven = 0, false
}

// expectNoWipe follows whatever may keep ohmem from ever seeing the folder without notes.
func (w *wipes) expectNoWipe() {
	if w.unproven {
		w.release()
	}
}

func (m *machine) changedSinceWipe(path string) {
	m.expectNoWipe()
	delete(m.withheld, path)
	m.wiped &^= m.on(path)
}

// wipe deletes or empties every note at once. If they are enough, and known elsewhere, it must be held.
func (m *machine) wipe(s step) {
	if m.finishSave(); !m.settle() || m.exhausted() {
		return
	}
	present := slices.DeleteFunc(slices.Clone(notes), func(path string) bool { return m.shown(path) == absent })
	certain := len(present) >= smallestWipe && m.p.round == nil && len(m.heldWipe()) == 0 && !m.fragile && m.racer == nil &&
		len(present) == len(m.folder.names) && !slices.ContainsFunc(present, func(path string) bool { return !m.shared(path) })
	p, before := m.p, m.own
	for _, path := range present {
		if s.how != emptying {
			m.remove(step{note: path, how: s.how})
		} else if m.prepare(plain) && m.shown(path) != "" {
			m.save(&save{over: m.view(path), by: m.newProcess()}, plain)
		}
	}
	// A deletion that meets another machine's edit leaves that note in the folder.
	certain = certain && !slices.ContainsFunc(present, func(path string) bool { return len(m.shown(path).lines()) > 0 && m.shown(path) != absent })
	if made := m.own &^ before; certain && made.count() == len(present) && !p.dead && !m.hurt {
		m.wiped, m.unproven = made, true
		for _, path := range present {
			m.withheld[path] = true
		}
	}
}

// shared reports whether this machine knows that others have a note's text, under this name or the one
// that it was just moved from.
func (m *machine) shared(path string) bool {
	t, sent := m.shown(path), m.known&m.bucket.carried
	if m.cloned { // what the store has of its work may have been sent by a clone
		sent &^= m.own
	}
	unsent := m.known &^ sent & m.on(path)
	if t == "" || unsent == 0 {
		return t != "" && m.published(path, t)
	}
	return slices.ContainsFunc(m.moves, func(mv *move) bool {
		from := m.acts[mv.left].note
		return unsent == 1<<mv.arrived && !mv.blurred && m.known&^sent&m.on(from) == 1<<mv.left && m.published(from, t)
	})
}

func (m *machine) heldWipe() (paths []string) {
	for _, h := range m.p.replica.Summary().Held {
		if h.Reason == hold.Wipe {
			paths = append(paths, h.Path)
		}
	}
	return paths
}

// checkWipe compares what is held with what the user did, when the folder has come to rest.
func (m *machine) checkWipe() {
	held := m.heldWipe()
	if m.unproven && len(held) == 0 {
		m.fail(leaked, "%s has lost all of its notes, and holds none", m)
	}
	m.unproven = false
	// Limit: "An unpublished edit that is undone counts as no change", so another's note may take the name.
	maps.DeleteFunc(m.withheld, func(path string, _ bool) bool {
		return m.cloned && !slices.Contains(held, path) && m.shown(path) != absent && m.shown(path) != ""
	})
	if len(held) == 0 {
		return
	}
	m.occurred[wipeHeld] = true
	losses := m.deletions() | m.where(func(a act) bool { return a.text == "" || a.text == absent && !a.moved && a.by != 0 })
	losses |= m.where(func(a act) bool { return a.moved && a.text != absent && a.was != absent }) // a note that is moved over is deleted
	losses &= m.own | m.where(func(a act) bool { return a.by == 0 })
	if losses.count() < smallestWipe {
		m.fail(overheld, "%s holds %v after %d deletions", m, held, losses.count())
	}
	// Limit: part of a slow wipe "can be published first", and may be on its way.
	if m.p.round == nil {
		for _, path := range held {
			m.withheld[path] = true
		}
	}
}

// checkWithheld looks in a manifest that is about to be sent for the deletion of a note that is held.
func (m *machine) checkWithheld(old store.ETag, data []byte) {
	// A resume sends old entries again.
	if len(m.withheld) == 0 || old != m.bucket.tag || m.p.dead || m.p.round.resuming || m.p.replica.Link().Position().Resuming {
		return
	}
	for _, entry := range m.entries(data) {
		if bytes.Contains(m.bucket.manifest, entry) {
			continue
		}
		rev, _ := manifest.ParseEntry(entry)
		sealed := func(e manifest.Entry) bool { return bytes.Equal(e, entry) }
		if m.withheld[rev.Path] && rev.Size == 0 && rev.Kind != note.Purge && !m.passing(rev, data) && !slices.ContainsFunc(m.entries(m.bucket.manifest), sealed) {
			m.fail(leaked, "%s publishes the loss of %s", m, rev.Path)
		}
	}
}

// passing reports whether an entry only says that a note which the log never had has left its name to another.
func (w *world) passing(rev note.Revision, data []byte) (followed bool) {
	for _, entry := range w.entries(data) {
		other, _ := manifest.ParseEntry(entry)
		if other.HasBody() && slices.Contains(rev.Parents, other.ID) {
			return false
		}
		followed = followed || other.Size > 0 && slices.Contains(other.Parents, rev.ID)
	}
	return rev.Deleted() && followed
}

// answerHold does what the user has resolved to do about a held wipe.
func (m *machine) answerHold() {
	if m.onHold == restoring {
		m.restore()
	}
	if m.onHold == leaving {
		m.settle()
	} else {
		m.confirm()
	}
}

func (m *machine) confirm() {
	if m.settle() && len(m.heldWipe()) > 0 {
		m.release()
		_, err := m.p.replica.ConfirmDeletes()
		m.occurred[wipeConfirmed] = m.succeeded(err)
	}
}

// restore undoes a held wipe. No fault strikes meanwhile, because only its answer says what it brought back.
func (m *machine) restore() {
	if !m.prepare(byTool) || len(m.heldWipe()) == 0 {
		return
	}
	armed, wiped, views := m.faults, m.wiped, map[string]view{}
	m.faults = faults{}
	defer func() { m.faults = armed }()
	for _, path := range notes {
		views[path] = m.view(path)
	}
	facts, err := m.p.replica.RestoreDeleted("tool", false)
	// Limit: "gc and forget erase on purpose", drafts too, until they are part of a held wipe. The error
	// names those notes, and the others must be back all the same.
	if (m.collected || m.forgot) && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if errors.As(err, new(history.Missing)) || !m.succeeded(err) {
		return
	}
	m.occurred[wipeRestored] = true
	for i, fact := range facts {
		if !fact.Head && len(m.siblings(fact.Path)) > 0 {
			views[fact.Path] = m.withdrew(views[fact.Path])
		}
		for _, t := range m.texts() {
			if v := views[fact.Path]; fact.Matches([]byte(t)) {
				m.placed(m.fitting(fact.Path, t), v, t)
				break
			}
		}
		if i > 0 && facts[i-1].Path == fact.Path { // a conflict is back, and either side may have the name
			m.unsure(fact.Path)
		}
	}
	if m.forgot || m.cloned { // Limit: forget erases on purpose. A clone may have undone the wipe already.
		return
	}
	for i := range wiped.all() {
		if a := m.acts[i]; !slices.ContainsFunc(facts, func(f history.Fact) bool { return f.Path == a.note && f.Matches([]byte(a.was)) }) {
			m.fail(unrestored, "%s had %s=%s, and now has %s", m, a.note, a.was, m.describe())
		}
	}
}

// withdrew follows a restore that took back the loss of a note in conflict. Neither that nor the loss has
// replaced any version. It returns the view that the restore was made over.
func (m *machine) withdrew(over view) view {
	for i := range (m.own &^ m.bucket.carried & m.on(over.note)).all() {
		if a := &m.acts[i]; len(a.text.lines()) == 0 || a.text == absent || a.text == a.was {
			a.past = 0
		}
	}
	over.past = 0
	m.unsure(over.note)
	return over
}

// texts returns all that a user has left or found in a note, or can see now.
func (m *machine) texts() (texts []text) {
	for _, a := range m.acts {
		texts = append(texts, a.text, a.was)
	}
	for _, path := range m.folder.paths() {
		texts = append(texts, m.shown(path))
	}
	return texts
}

// unsentLosses returns the notes that a held wipe may keep as they were on other machines. A move waits
// with the deletion of the note that it moved.
func (m *machine) unsentLosses(held []string) acts {
	if len(held) == 0 {
		return 0
	}
	var s acts
	for _, path := range notes {
		if slices.Contains(held, path) || m.movedIntoWipe(path, held) || m.shown(path) == absent && m.own&m.on(path)&(m.guessed|m.where(func(a act) bool { return a.moved })) != 0 {
			s |= m.on(path)
		}
	}
	return s
}

// movedIntoWipe reports whether an unsent move took a note from a name to one that is held.
// Limit: whatever has been written under the old name since waits with that move.
func (m *machine) movedIntoWipe(path string, held []string) bool {
	unsent := m.own &^ m.bucket.carried & m.on(path)
	moved := m.identityOf(unsent & m.guessed & m.leaving(path, absent))
	for _, mv := range m.moves {
		if unsent&(1<<mv.left) != 0 {
			moved |= mv.note
		}
	}
	return slices.ContainsFunc(held, func(to string) bool { return to != path && m.identityOf(m.on(to))&moved != 0 })
}

// leaveWipe ends a run in which a wipe is still held: it replaced nothing, and the others still owe its lines.
func (m *machine) leaveWipe() {
	m.unsent = m.unsentLosses(m.heldWipe())
	if m.unsent == 0 {
		return
	}
	m.occurred[wipeLeft] = true
	for i := range (m.unsent & m.own).all() {
		m.acts[i].past = 0
	}
	if !m.cloned { // a clone may have confirmed it
		m.drops = slices.DeleteFunc(m.drops, func(d drop) bool { return m.wiped&(1<<d.act) != 0 })
	}
}

// folderGoneAfterWipe allows for a held wipe being undone, as it is when the directory is made anew.
func (m *machine) folderGoneAfterWipe(held []string) {
	for i := range (m.unsentLosses(held) & m.own).all() {
		if a := m.acts[i]; a.was == absent && a.text == absent { // a sibling went too, and its version comes back
			for j := range (a.past &^ m.own &^ m.leaving(a.note, absent)).all() {
				m.known |= m.found(a.note, m.acts[j].text, m.acts[j].identity)
			}
		}
		a := m.acts[i]
		for _, t := range a.shown { // the same for one that came while the wipe was held, when no sync completes
			if t != absent && len(a.text.lines()) == 0 && (a.text != absent || a.was != absent || a.past&^m.own&m.leaving(a.note, t) == 0) {
				m.known |= m.found(a.note, t, m.fitting(a.note, t))
			}
		}
		m.acts[i].past = 0
	}
	for i := range (m.own&m.deletions() | m.own&m.where(func(a act) bool { return a.text == "" })).all() {
		if a := m.acts[i]; slices.Contains(held, a.note) {
			m.known |= m.found(a.note, a.was, a.identity)
		}
	}
	m.release()
}
