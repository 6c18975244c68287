package sim

import (
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
)

// A promise names what a failure broke.
type promise string

const (
	lost       promise = "a line was lost, and nobody who was shown it dropped it"
	returned   promise = "a version is back, though it was replaced by someone who was shown it"
	diverged   promise = "the machines end with different versions"
	restless   promise = "publishing does not stop"
	torn       promise = "a file is no whole version"
	demoted    promise = "a machine's own version is not under the note's name"
	forbidden  promise = "a request was made that the settings forbid"
	littered   promise = "a file is left that should not be"
	misbehaves promise = "ohmem failed for no fault"
)

const maxPasses = 8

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
	if t == "" && m.mounts && m.p == nil {
		return // a save that was cut short, until ohmem starts again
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
	if before == m.shown(path) || m.merging && m.moves(path) != 0 { // a merge follows a move
		return
	}
	for _, line := range before.without(m.shown(path)) {
		if m.dropped[line] == 0 && !m.roaming[line] && slices.ContainsFunc(m.siblings(path), func(s string) bool { return m.shown(s).has(line) }) {
			m.fail(demoted, "%s had %s=%s, and now has %s", m, path, before, m.describe())
		}
	}
}

func (w *world) checkHeld() {
	for _, line := range w.owed() {
		if !w.spilled[line] && !slices.ContainsFunc(w.machines, func(m *machine) bool { return m.held[line] }) {
			w.fail(lost, "%s is in no folder", text(line))
		}
	}
}

// comeToRest ends the faults, syncs until nothing more is published, and has a new machine join.
func (w *world) comeToRest() {
	for _, m := range w.machines {
		w.take(step{who: m.name, verb: "heal"})
	}
	resumes := map[int]int{0: 2} // by the number of rollbacks
	for pass, swaps := 0, -1; (swaps != w.swaps || resumes[w.rollbacks] == 0) && w.failure == nil; pass++ {
		if swaps = w.swaps; pass == maxPasses {
			w.fail(restless, "after %d passes", pass)
		}
		verb := "sync"
		if resumes[w.rollbacks] < 2 { // twice, for one machine may have the text of what another republishes
			verb = "resume"
			resumes[w.rollbacks]++
		}
		for _, m := range w.machines {
			w.take(step{who: m.name, verb: "confirm"})
			w.take(step{who: m.name, verb: verb})
		}
	}
	w.take(step{who: 'Z', verb: "sync", how: pullOnly})
	if w.failure == nil {
		w.checkEnd(w.machine('Z'))
	}
}

func (w *world) checkEnd(newcomer *machine) {
	var kept []text
	for _, m := range w.machines {
		m.checkTidy()
	}
	for _, path := range notes {
		if slices.ContainsFunc(newcomer.p.replica.Summary().Held, func(h replica.Held) bool { return h.Path == path && w.destroyed(h) }) {
			for _, m := range w.machines {
				kept = append(kept, m.versions(path)...)
			}
			continue
		}
		versions := newcomer.versions(path)
		for _, m := range w.machines {
			// A sibling that the user has edited is left to them, and no longer shows its version.
			edited := slices.ContainsFunc(m.siblings(path), func(s string) bool { return m.folder.names[s].edited })
			if got := m.versions(path); !edited && !slices.Equal(got, versions) {
				w.fail(diverged, "%s has %s as %s, and a new machine gets %s", m, path, got, versions)
			}
		}
		if len(versions) > 1 && newcomer.shown(path) == absent {
			w.fail(demoted, "a new machine shows the deletion of %s in place of its text", path)
		}
		w.checkStanding(path, versions)
		kept = append(kept, versions...)
	}
	for _, line := range w.owed() {
		if !slices.ContainsFunc(kept, func(t text) bool { return t.has(line) }) {
			w.fail(lost, "%s is in no version at the end", text(line))
		}
	}
}

// destroyed reports whether a note may be held because both the store and the cache that had its text lost it.
func (w *world) destroyed(h replica.Held) bool {
	return h.Reason == replica.MissingBody && w.rollbacks > 0 && w.amnesia
}

// checkStanding is why serial edits cannot conflict and deleted notes must stay deleted: a note may end
// only with versions that nobody replaced.
func (w *world) checkStanding(path string, versions []text) {
	standing, rivals := w.standing(path), w.rivals(path).count()
	// Machines that merge unasked may each merge a different two of three rivals, or carry one across a move.
	if w.merging && (rivals > 2 || w.moves(path) != 0 || standing.count() > 1) {
		return
	}
	if w.cloned && w.renamed { // what replaced a draft on one clone does not name its new id on the other
		return
	}
	for _, t := range versions {
		if standing&w.leaving(path, t) == 0 {
			w.fail(returned, "%s ends as %s, with %s among them", path, versions, t)
		}
	}
}

func (m *machine) versions(path string) []text {
	versions, strays := []text{m.shown(path)}, m.p.replica.Summary().Strays
	for _, sibling := range m.siblings(path) {
		if !slices.Contains(strays, sibling) {
			versions = append(versions, m.shown(sibling))
		}
	}
	slices.Sort(versions)
	return versions
}

func (m *machine) checkTidy() {
	status := m.p.replica.Summary()
	if status.Pending > 0 || len(slices.DeleteFunc(status.Held, m.destroyed)) > 0 {
		m.fail(diverged, "%s is left with %d pending and %v held", m, status.Pending, status.Held)
	}
	for _, path := range m.folder.paths() {
		n := m.folder.names[path]
		twin := func(other string) bool {
			return !slices.Contains(status.Strays, other) && m.folder.names[other].data == n.data
		}
		stray := slices.Contains(status.Strays, path) && (!n.foreign || slices.ContainsFunc(m.siblings(noteOf(path)), twin))
		if stray || note.IsStaged(path) || note.IsNote(path) && textOf(n.data) == absent {
			m.fail(littered, "%s has %s among %s", m, path, m.describe())
		}
	}
}

func (m *machine) heal() {
	m.faults = faults{}
	m.finishSave()
	m.proceed(0)
	m.land()
	m.change(settings{autoMerge: m.settings.autoMerge})
}

// confirm releases a held wipe.
func (m *machine) confirm() {
	if m.settle() && slices.ContainsFunc(m.p.replica.Summary().Held, func(h replica.Held) bool { return h.Reason == replica.Wipe }) {
		_, err := m.p.replica.ConfirmDeletes()
		m.succeeded(err)
	}
}
