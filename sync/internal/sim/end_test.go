package sim

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

const maxPasses = 8

// comeToRest ends the faults, syncs until nothing more is published, and has a new machine join.
func (w *world) comeToRest() {
	for _, m := range w.machines {
		w.take(step{who: m.name, verb: "heal"})
	}
	resumes := map[int]int{0: 2} // by the number of rollbacks
	for pass, swaps := 0, -1; (swaps != w.swaps || resumes[w.rollbacks] == 0 || w.unanswered()) && w.failure == nil; pass++ {
		if swaps = w.swaps; pass == maxPasses {
			w.fail(restless, "after %d passes", pass)
		}
		verb := "sync"
		if resumes[w.rollbacks] < 2 { // twice, for one machine may have the text of what another republishes
			verb = "resume"
			resumes[w.rollbacks]++
		}
		for _, m := range w.machines {
			w.take(step{who: m.name, verb: "answer"})
			w.take(step{who: m.name, verb: verb})
		}
	}
	w.take(step{who: 'Z', verb: "sync", how: pullOnly})
	if w.failure == nil {
		w.checkEnd(w.machine('Z'))
	}
}

// unanswered reports whether a user has yet to deal with a held wipe, because something else was in the way.
func (w *world) unanswered() bool {
	return slices.ContainsFunc(w.machines, func(m *machine) bool { return m.onHold != leaving && m.p != nil && len(m.heldWipe()) > 0 })
}

func (m *machine) heal() {
	m.faults = faults{}
	m.finishSave()
	m.proceed(0)
	m.land()
	m.change(settings{autoMerge: m.settings.autoMerge})
}

func (w *world) checkEnd(newcomer *machine) {
	for _, m := range w.machines {
		m.leaveWipe()
		m.checkTidy()
	}
	kept := map[string][]text{}
	for _, path := range notes {
		if slices.ContainsFunc(newcomer.p.replica.Summary().Held, func(h hold.Held) bool { return h.Path == path && w.destroyed(h) }) {
			for _, m := range w.machines {
				kept[path] = append(kept[path], m.versions(path)...)
			}
			continue
		}
		kept[path] = newcomer.versions(path)
		w.checkAlike(path, kept[path])
		if len(kept[path]) > 1 && newcomer.shown(path) == absent {
			w.fail(demoted, "a new machine shows the deletion of %s in place of its text", path)
		}
		w.checkStanding(path, kept[path])
		for _, m := range w.machines {
			if m.unsent != 0 && m.movedIntoWipe(path, m.heldWipe()) {
				kept[path] = append(kept[path], m.versions(path)...)
			}
		}
	}
	for line, writing := range w.owed() {
		if !slices.ContainsFunc(notes, func(path string) bool {
			return slices.ContainsFunc(kept[path], func(t text) bool { return w.keeps(path, t, line, writing) })
		}) {
			w.fail(lost, "%s, written to %s, is in no version of that note at the end", text(line), writing.note)
		}
	}
}

func (w *world) checkAlike(path string, versions []text) {
	for _, m := range w.machines {
		// Limit: a sibling that you edited "is never overwritten", and a held note "is not published".
		edited := slices.ContainsFunc(m.siblings(path), func(s string) bool { return m.folder.names[s].edited })
		got := m.versions(path)
		due := slices.DeleteFunc(slices.Clone(versions), func(t text) bool { return !slices.Contains(got, t) && m.mayMissConflict(path, t) })
		if !edited && m.unsent&w.on(path) == 0 && !slices.Equal(got, due) {
			w.fail(diverged, "%s has %s as %s, and a new machine gets %s", m, path, got, versions)
		}
	}
}

// mayMissConflict reports whether a text that was replaced here may be back, but only on other machines.
// Limit: "only some machines may show it". Clones without a cache can publish one revision with different parents.
func (m *machine) mayMissConflict(path string, t text) bool {
	return m.cloned && m.amnesia && m.rollbacks > 0 && m.own&m.where(func(a act) bool { return a.note == path && a.was == t }) != 0
}

// destroyed reports whether a note may be held for want of its text.
// Limit: "Text that the store and every cache have lost is reported, and gone".
func (w *world) destroyed(h hold.Held) bool {
	return h.Reason == hold.MissingBody && w.rollbacks > 0 && w.amnesia
}

// checkStanding is why serial edits cannot conflict and deleted notes must stay deleted: a note may end
// only with versions that nobody replaced, or with merges of those.
func (w *world) checkStanding(path string, versions []text) {
	// Limit: "An emptied note yields to a written one", which stays as it would have in a conflict with it.
	contested := len(versions) > 1 || (w.standing()|w.rivals())&w.leaving(path, "") != 0
	stands := func(t text) bool {
		return w.standing()&w.leaving(path, t) != 0 || w.merging && w.couldBeMerged(path, t, contested)
	}
	// Limit: a cloned machine "can cause a needless conflict". What replaced a draft on one
	// clone does not name the new id that a purge gave it on the other, and may be lost with that clone's cache.
	if w.cloned && (w.renamed || w.amnesia) && slices.ContainsFunc(versions, stands) {
		return
	}
	for _, t := range versions {
		// Limit: a clone may publish what was undone here, and once forget has erased the undoing it cannot follow.
		undone := w.where(func(a act) bool { return a.note == path && a.undid && a.was == t }) != 0
		if !stands(t) && (!undone || !w.cloned || !w.forgot || !slices.ContainsFunc(versions, stands)) {
			w.fail(returned, "%s ends as %s, with %s among them", path, versions, t)
		}
	}
}

// couldBeMerged reports whether a version has only lines of versions that stand, in a note that had
// something to merge.
func (w *world) couldBeMerged(path string, t text, conflict bool) bool {
	sources := w.sources(path)
	rivals := w.rivals() & sources
	if t == absent { // a merge that carries an edit across a move deletes the old name again
		return rivals&w.leaving(path, absent)&(w.guessed|w.where(func(a act) bool { return a.moved })) != 0
	}
	// Two rivals have one merge, whoever makes it, so it is gone for good once someone has edited it.
	edited := w.where(func(a act) bool { return a.note == path && a.was == t && a.past&rivals == rivals }) != 0
	if conflict && edited && rivals.count() == 2 && sources == w.on(path) && w.leaving(path, t) == 0 && !w.cloned && !w.amnesia && !w.renamed {
		return false
	}
	// A machine may have merged a rival before it heard that this was replaced. Under the same name, that
	// leaves a conflict with the replacement.
	allowed := sources & (w.standing() | rivals&^w.on(path))
	// Limit: "An unpublished edit that is undone counts as no change", so a clone may merge what was undone.
	for i := range (sources & w.where(func(a act) bool { return a.undid && w.cloned })).all() {
		undoing := w.acts[i]
		undone := undoing.past & w.where(func(a act) bool {
			return a.text == undoing.was || a.by == undoing.by && slices.ContainsFunc(undoing.was.without(undoing.text), a.text.has)
		})
		rivals, allowed = rivals|undone, allowed|undone
	}
	// Such a merge equals a replaced version only if another rival added nothing to that.
	absorbed := w.where(func(a act) bool {
		return a.text != t && a.text != absent && (len(a.text.without(a.was, t)) == 0 || w.leaving(path, a.text).count() > 1)
	})
	if conflict && (w.leaving(path, t) == 0 || rivals&absorbed != 0) {
		allowed |= rivals
		if rivals&^w.on(path) != 0 { // an edit that follows a move meets whatever the new name then held
			allowed |= w.on(path)
		}
	}
	return rivals != 0 && !slices.ContainsFunc(t.lines(), func(line string) bool {
		return allowed&w.where(func(a act) bool { return a.text.has(line) }) == 0
	}) && (allowed&w.on(path)&^w.leaving(path, absent) != 0 || conflict && rivals&^w.on(path) != 0)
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
	held := slices.DeleteFunc(status.Held, func(h hold.Held) bool { return m.destroyed(h) || h.Reason == hold.Wipe && m.onHold == leaving })
	if status.Pending > 0 && m.unsent == 0 || len(held) > 0 {
		m.fail(diverged, "%s is left with %d pending and %v held", m, status.Pending, held)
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
