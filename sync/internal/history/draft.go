package history

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// A Writer stores the changes to one note.
type Writer interface {
	NextOrder() uint64                 // greater than any before
	Stamp(note.Revision) note.Revision // adds this machine's name, and an id, a time and a byline if it has none
	PutRevision(Revision)
	PutBody(note.Hash, []byte)
	Drafted(Revision)
	Changed()              // the State is different
	Edit(note.Name) Editor // of another note, in the same change
}

// An Editor changes a note, and tells its Writer of every change.
type Editor struct {
	*Note
	w Writer
}

// Edit returns the editor of a note.
func Edit(n *Note, w Writer) Editor { return Editor{n, w} }

// Draft adds a revision made here. It is the only way in for anything but the log: capture, resolve,
// merge, restore, import and edits all end here, and leave the files to check-out.
func (e Editor) Draft(made note.Revision, body []byte) Revision {
	seen := made.Parents
	made.Parents = nil
	for _, id := range seen {
		if parent, ok := e.Revision(id); ok {
			made.Parents = union(made.Parents, e.WithEquals(parent).IDs())
		}
	}
	rev := Revision{Revision: e.w.Stamp(made), Order: e.w.NextOrder(), Local: true}
	if rev.HasBody() {
		e.w.PutBody(rev.Body, body)
	}
	e.addTip(rev, body)
	return rev
}

func (e Editor) addTip(rev Revision, body []byte) {
	if e.Undone() && !e.needsUndone(rev) {
		e.state.Tips = nil // or beside the new one it would count as a change
	}
	t := Tip{Revision: rev}
	e.rebase(&t, e.basesOf(rev))
	t.Hold = hold.Screen(body, accepted(e.Note, t))
	if followsGit(e.Note, rev) && takesAway(e.Note, t) {
		t.Hold.Reason = hold.Git
	}
	e.state.Tips = append(slices.DeleteFunc(e.state.Tips, func(t Tip) bool { return slices.Contains(rev.Parents, t.ID) }), t)
	e.put(rev)
	e.w.Drafted(rev)
	e.w.Changed()
}

func (e Editor) put(rev Revision) {
	e.w.PutRevision(rev)
	if i := e.tip(rev.ID); i >= 0 {
		e.state.Tips[i].Revision = rev
	}
}

// needsUndone reports whether a new revision follows the undone tip or stands against it.
func (e Editor) needsUndone(rev Revision) bool {
	undone := e.state.Tips[0].ID
	unrelated := len(rev.Parents) == 0 && e.state.File.Rev != undone // a new start, in a file that has moved on
	return slices.Contains(rev.Parents, undone) || e.Heads().Has(undone) && !unrelated
}

// basesOf returns a new draft's nearest published ancestors, without walking a long run of drafts
// again for each save.
func (e Editor) basesOf(rev Revision) Version {
	if !e.Published() {
		return nil
	}
	var parents []note.ID
	for _, id := range rev.Parents {
		if i := e.tip(id); i >= 0 {
			parents = union(parents, e.state.Tips[i].Bases)
		} else {
			parents = union(parents, []note.ID{id})
		}
	}
	rev.Parents = parents
	bases, _ := e.lineage(rev)
	return bases
}

// rebase sets a tip's bases. A resolution between published versions never counts as undone, for its
// bases differ. One that only gives up drafts does: a read-only vault could never publish it, and it
// would be in conflict with every later change.
func (e Editor) rebase(t *Tip, bases Version) {
	equal := slices.DeleteFunc(slices.Clone(bases), func(base Revision) bool { return base.Body != t.Body })
	t.Undone = (len(equal) > 0 || t.Deleted()) && !slices.ContainsFunc(bases, func(base Revision) bool {
		// The log decides what is a head, though an adopted draft may show here that it has a descendant.
		return base.Body != t.Body && (Version(e.state.Published).Has(base.ID) || !equal.descendsFrom(base.ID, e.Descends))
	})
	if t.Undone {
		_, between := e.lineage(t.Revision)
		// The log may have built on what was undone, by a merge or on a cloned machine.
		t.Undone = !slices.ContainsFunc(between, func(draft Revision) bool { return draft.Superseded })
		// Or the text is that of another note, which was moved here and is about to be deleted elsewhere.
		if from := e.movedFrom(append(Version{t.Revision}, between...)); t.HasBody() && from != "" {
			t.Undone = t.Undone && (note.NameOf(from) == e.Name() || !e.store.Other(from).Published())
		}
	}
	if t.Undone {
		bases = equal
	}
	t.Bases = bases.IDs()
}

// dropTips lets go of the list with the last of them, since every note's state stays in memory.
func (e Editor) dropTips(drop func(Tip) bool) {
	if e.state.Tips = slices.DeleteFunc(e.state.Tips, drop); len(e.state.Tips) == 0 {
		e.state.Tips = nil
	}
}

// retrace brings the tips up to date after some of their ancestors were published or adopted.
func (e Editor) retrace() {
	for i := range e.state.Tips {
		bases, _ := e.lineage(e.state.Tips[i].Revision)
		e.rebase(&e.state.Tips[i], bases)
	}
}

// reissue gives a draft a successor that differs only in its id, if its text is here.
func (e Editor) reissue(draft Revision) {
	if body, ok := e.Body(draft.Body); ok {
		again := draft.Revision
		again.ID, again.Parents = note.ID{}, []note.ID{draft.ID}
		e.Draft(again, body)
	}
}
