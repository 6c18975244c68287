package sim

import (
	"slices"

	"ohmem/sync/internal/note"
)

// A promise names what a failure broke.
type promise string

const (
	lost       promise = "a line was lost, and nobody who was shown it dropped it"
	returned   promise = "a version is back, though it was replaced by someone who was shown it"
	misplaced  promise = "a line is in a note that it was not written to"
	leaked     promise = "a wipe was not held"
	overheld   promise = "notes are held as a wipe, though there was none"
	unrestored promise = "restoring did not bring back what was lost"
	unlisted   promise = "a blind save dropped another writer's new line, and that is not listed"
	overlisted promise = "a line is listed as dropped, though whoever dropped it had read it"
	diverged   promise = "the machines end with different versions"
	restless   promise = "publishing does not stop"
	torn       promise = "a file is no whole version"
	demoted    promise = "a machine's own version is not under the note's name"
	forbidden  promise = "a request was made that the settings forbid"
	littered   promise = "a file is left that should not be"
	misbehaves promise = "ohmem failed for no fault"
)

func (m *machine) checkAllowed(url, verb string, writes bool) {
	if s := m.settings; s.off || s.elsewhere || url != homeURL || s.readOnly && writes {
		m.fail(forbidden, "%s asked %s to %s under %+v", m, url, verb, s)
	}
}

// checkWhole passes what someone wrote, a notice, and what could be a merge.
func (m *machine) checkWhole(path string) {
	t := m.shown(path)
	if !note.IsMarkdown(path) || t == absent || m.where(func(a act) bool { return a.text == t }) != 0 || m.folder.names[path].open {
		return
	}
	if m.replaced[t] {
		return
	}
	if t == "" && m.mounts && m.p == nil {
		return // a save that was cut short, until ohmem starts again
	}
	// Limit: without hard links, a crash while a note is copied into place leaves it empty until ohmem starts again.
	if t == "" && m.disk == withoutLinks && m.p == nil && slices.ContainsFunc(m.folder.paths(), note.IsStaged) {
		return
	}
	lines := t.lines()
	invented := func(line string) bool {
		return m.where(func(a act) bool { return slices.Contains(a.text.lines(), line) }) == 0
	}
	// A merge is empty only if each side dropped what the other kept.
	if !m.merging || t == "" && m.droppers().count() < 2 || slices.ContainsFunc(lines, invented) {
		m.fail(torn, "%s has %s=%s", m, path, t)
	}
}

// checkOwn looks for a line that has gone from a note to its sibling, though nobody dropped or moved it.
func (m *machine) checkOwn(path string, before text) {
	moves := m.guessed | m.where(func(a act) bool { return a.moved })
	if before == m.shown(path) || m.merging && moves&m.on(path) != 0 { // a merge follows a move
		return
	}
	for _, line := range before.without(m.shown(path)) {
		if m.dropping(line) == 0 && !m.roaming[line] && slices.ContainsFunc(m.siblings(path), func(s string) bool { return m.shown(s).has(line) }) {
			m.fail(demoted, "%s had %s=%s, and now has %s", m, path, before, m.describe())
		}
	}
}

// checkPlace requires all of a file's lines to be of one note, and of one that has had this name.
func (m *machine) checkPlace(path string) {
	if t := m.shown(path); t != absent && m.fitting(noteOf(path), t) == 0 {
		m.fail(misplaced, "%s has %s=%s", m, path, t)
	}
}

func (w *world) checkHeld() {
	for line := range w.owed() {
		if !w.spilled[line] && !slices.ContainsFunc(w.machines, func(m *machine) bool { return m.held[line] }) {
			w.fail(lost, "%s is in no folder", text(line))
		}
	}
}
