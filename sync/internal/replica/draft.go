package replica

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// draft adds a revision made here. It is the only way in for anything but the log: capture, resolve,
// merge, restore, import and edits all end here, and leave the files to check-out.
func (r *Replica) draft(rec *record, made note.Revision, body []byte) Revision {
	rev := Revision{Revision: made, Order: r.nextOrder(), Local: true}
	rev.Machine, rev.Parents = r.Machine, r.descendFrom(rec, made.Parents)
	if rev.ID.IsZero() {
		rev.ID = r.NewID()
	}
	if rev.Time.IsZero() {
		rev.Time = r.Now()
	}
	rev.Time = rev.Time.UTC().Truncate(time.Millisecond)
	if rev.HasBody() {
		r.putBody(rec, rev.Body, body)
	}
	if rev.Size > 0 {
		rec.lost, rec.wiped = time.Time{}, false
	}
	if rec.moot() && !rec.needs(rec.tips[0], rev) {
		rec.tips = nil // or beside the new one it would count as a change
	}
	t := tip{Revision: rev}
	r.rebase(rec, &t, r.basesOf(rec, rev))
	r.screen(rec, &t, body)
	rec.tips = append(slices.DeleteFunc(rec.tips, func(t tip) bool { return slices.Contains(rev.Parents, t.ID) }), t)
	r.putRevision(rec, rev)
	r.headsChanged(rec)
	r.due[rec.name] = rec
	signal(r.saved)
	return rev
}

// needs reports whether a new revision follows a moot tip or stands against it.
func (rec *record) needs(moot tip, rev Revision) bool {
	yielded := !version(rec.heads()).has(moot.ID)
	unrelated := len(rev.Parents) == 0 && rec.file.rev != moot.ID // a new start, in a file that has moved on
	return slices.Contains(rev.Parents, moot.ID) || !yielded && !unrelated
}

// headsChanged has everything tried again. An obstacle is still reported until check-out gets past it.
func (r *Replica) headsChanged(rec *record) {
	if rec.declined, rec.primed = false, false; rec.blocked != nil {
		rec.blocked.at = time.Time{}
	}
	r.changed(rec)
}

// descendFrom returns the parents of a revision whose maker saw the given ones.
func (r *Replica) descendFrom(rec *record, seen []note.ID) (parents []note.ID) {
	for _, id := range seen {
		if rev, ok := r.revision(rec, id); ok {
			parents = union(parents, rec.withEquals(rev).ids())
		}
	}
	return parents
}

// basesOf returns a new draft's nearest published ancestors, without walking a long run of drafts
// again for each save.
func (r *Replica) basesOf(rec *record, rev Revision) []Revision {
	if len(rec.published) == 0 {
		return nil
	}
	var parents []note.ID
	for _, id := range rev.Parents {
		if i := slices.IndexFunc(rec.tips, func(t tip) bool { return t.ID == id }); i >= 0 {
			parents = union(parents, rec.tips[i].bases)
		} else {
			parents = union(parents, []note.ID{id})
		}
	}
	rev.Parents = parents
	bases, _ := r.lineage(rec, rev)
	return bases
}

// rebase sets a tip's bases. A resolution between published versions never counts as undone, for its
// bases differ. One that only gives up drafts does: a read-only vault could never publish it, and it
// would be in conflict with every later change.
func (r *Replica) rebase(rec *record, t *tip, bases []Revision) {
	equal := version(slices.DeleteFunc(slices.Clone(bases), func(base Revision) bool { return base.Body != t.Body }))
	t.undone = (len(equal) > 0 || t.Deleted()) && !slices.ContainsFunc(bases, func(base Revision) bool {
		// The log decides what is a head, though an adopted draft may show here that it has a descendant.
		return base.Body != t.Body && (version(rec.published).has(base.ID) || !equal.descendsFrom(base.ID, r.descent(rec)))
	})
	if t.undone { // unless the log has built on what was undone, by a merge or on a cloned machine
		_, between := r.lineage(rec, t.Revision)
		t.undone = !slices.ContainsFunc(between, func(draft Revision) bool { return draft.superseded })
	}
	if t.undone {
		bases = equal
	}
	t.bases = version(bases).ids()
}

// retrace brings the tips up to date after some of their ancestors were published or adopted.
func (r *Replica) retrace(rec *record) {
	for i := range rec.tips {
		bases, _ := r.lineage(rec, rec.tips[i].Revision)
		r.rebase(rec, &rec.tips[i], bases)
	}
}

// revive follows the publishing of a draft that was undone here, by a push that was already on its way
// or by a clone. If check-out has let go of the undoing as no change, it is a change after all.
func (r *Replica) revive(rec *record, published Revision) {
	if slices.ContainsFunc(rec.tips, func(t tip) bool { return slices.Contains(t.bases, published.ID) }) {
		return
	}
	last := published
	for _, rev := range slices.Backward(r.history(rec)) {
		if rev.Draft() && !rev.superseded && slices.Contains(rev.Parents, last.ID) {
			last = rev
		}
	}
	if last.Body != published.Body {
		r.reissue(rec, last)
	}
}

// reissue gives a draft a successor that differs only in its id, if its text is here.
func (r *Replica) reissue(rec *record, draft Revision) {
	if body, ok := r.body(rec, draft.Body); ok {
		again := draft.Revision
		again.ID, again.Parents = note.ID{}, []note.ID{draft.ID}
		r.draft(rec, again, body)
	}
}

func union(ids, more []note.ID) []note.ID {
	for _, id := range more {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
