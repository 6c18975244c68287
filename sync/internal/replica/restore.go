package replica

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/note"
)

// A comeback is an earlier revision that a note is to return to. The zero Revision deletes it.
type comeback struct {
	rec *record
	to  Revision
}

// Restore makes a note what it was at a revision. With no id it undoes the last change, which for a
// deleted note brings it back.
func (r *Replica) Restore(e Edit, id string) ([]Fact, error) {
	return r.restoring(func() ([]Revision, error) {
		if _, err := r.known(e.Path); err != nil {
			return nil, err
		}
		rec, err := r.editable(e)
		if err != nil {
			return nil, err
		}
		to, err := r.previous(rec)
		if id != "" {
			to, err = r.find(rec, id)
		}
		if err != nil {
			return nil, err
		}
		return r.restore([]comeback{{rec, to}}, e.Program)
	})
}

// previous returns what a note's file held before its present text.
func (r *Replica) previous(rec *record) (Revision, error) {
	rev, ok := r.revision(rec, rec.file.rev)
	for body := rev.Body; ok && len(rev.Parents) > 0; {
		parents := rev.Parents
		rev, ok = r.revision(rec, parents[0])
		for _, id := range parents[1:] {
			if other, _ := r.revision(rec, id); other.Body != body && (rev.Body == body || other.Local && !rev.Local) {
				rev = other
			}
		}
		if ok && rev.Body != body {
			return rev, nil
		}
	}
	return rev, hint.With(refuse(fs.ErrNotExist, "%s has no earlier text to go back to", rec.path()),
		"ohmem log NOTE lists its revisions, and ohmem restore NOTE@REV takes any of them")
}

// RestoreDeleted brings back a held wipe and the latest burst of deletions, including those of a slow
// wipe that were published before it was recognised.
func (r *Replica) RestoreDeleted(program string) ([]Fact, error) {
	return r.restoring(func() ([]Revision, error) { return r.undelete(r.latestLosses(), program) })
}

// latestLosses goes back from the newest loss, and from each held one, until an hour passes without any.
func (r *Replica) latestLosses() (burst []*record) {
	type loss struct {
		rec *record
		at  time.Time
	}
	var losses []loss
	for _, rec := range r.records.sorted() {
		if !rec.lost.IsZero() {
			losses = append(losses, loss{rec, rec.lost})
		} else if rec.file.exists() {
			continue
		} else if own, ok := r.revision(rec, rec.file.rev); ok && own.Move == "" && len(r.wipe) == 0 {
			losses = append(losses, loss{rec, own.Time})
		}
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return b.at.Compare(a.at) })
	var edge time.Time
	for i, l := range losses {
		if i == 0 || l.rec.wiped || edge.Sub(l.at) <= wipeWindow {
			burst, edge = append(burst, l.rec), l.at
		}
	}
	return burst
}

// undelete returns notes to their last text. Where a sibling went too, the conflict comes back.
func (r *Replica) undelete(lost []*record, program string) ([]Revision, error) {
	var comebacks []comeback
	for _, rec := range lost {
		var texts []Revision
		own, _ := r.revision(rec, rec.file.rev)
		together := rec.wiped || own.Kind == note.Resolution
		r.walk(rec, []note.ID{rec.file.rev}, func(rev Revision) bool {
			if rev.Size > 0 && !slices.ContainsFunc(texts, func(t Revision) bool { return t.Body == rev.Body }) {
				texts = append(texts, rev)
			}
			return rev.Size == 0 && (together || len(texts) == 0) && (rev.Deleted() || !rec.lost.IsZero())
		})
		if to, err := r.previous(rec); len(texts) == 0 && err == nil && to.HasBody() {
			texts = append(texts, to)
		}
		if !together {
			texts = texts[:min(1, len(texts))]
		}
		for _, to := range texts {
			later := func(t Revision) bool { return t.ID != to.ID && r.descent(rec)(t, to.ID) }
			if !rec.forgot(to) && !slices.ContainsFunc(texts, later) {
				comebacks = append(comebacks, comeback{rec, to})
			}
		}
	}
	return r.restore(comebacks, program)
}

// RestoreAt makes every note what it was at a time, by the clocks of the machines that wrote it.
func (r *Replica) RestoreAt(at time.Time, program string) ([]Fact, error) {
	return r.restoring(func() ([]Revision, error) {
		var comebacks []comeback
		begun := false
		for _, rec := range r.records.sorted() {
			var then Revision
			r.walk(rec, []note.ID{rec.file.rev}, func(rev Revision) bool {
				if !rev.Time.After(at) && (then.ID.IsZero() || r.stoodRather(rec, rev, then)) {
					then = rev
				}
				return rev.Time.After(at)
			})
			if begun = begun || !then.ID.IsZero(); !rec.forgot(then) {
				comebacks = append(comebacks, comeback{rec, then})
			}
		}
		if !begun {
			return nil, hint.With(refuse(fs.ErrNotExist, "the history of this vault does not go back to %s", at.Format(time.DateTime)),
				"ohmem log shows where it starts")
		}
		return r.restore(comebacks, program)
	})
}

// stoodRather reports whether a, and not b, was the note at a time when both had been made. Of the sides
// of a conflict, that is this machine's own.
func (r *Replica) stoodRather(rec *record, a, b Revision) bool {
	switch descends := r.descent(rec); {
	case descends(a, b.ID) || descends(b, a.ID):
		return descends(a, b.ID)
	case a.Local != b.Local:
		return a.Local
	}
	return a.Time.After(b.Time)
}

// restore adds a revision for each comeback that changes anything, or none unless all the text is here.
func (r *Replica) restore(comebacks []comeback, program string) (made []Revision, err error) {
	comebacks = slices.DeleteFunc(comebacks, func(c comeback) bool { return c.to.Body == c.rec.file.body })
	var missing Missing
	for _, c := range comebacks {
		if _, err := r.oldText(c.to); errors.As(err, new(Missing)) {
			missing = append(missing, c.to)
		} else if err != nil {
			return nil, err
		}
	}
	if missing != nil {
		return nil, missing
	}
	for _, c := range comebacks {
		if err := r.room(); err != nil {
			return made, err
		}
		body, _ := r.oldText(c.to)
		rev := note.Revision{Kind: note.Restore, Program: program, Body: c.to.Body, Size: c.to.Size}
		c.rec.lost, c.rec.wiped = time.Time{}, false
		made = append(made, r.replace(c.rec, c.rec.path(), rev, body))
	}
	return made, nil
}

func (r *Replica) restoring(restore func() ([]Revision, error)) (facts []Fact, err error) {
	err = r.update(func() error {
		made, err := restore()
		facts = r.facts(made)
		return err
	})
	return facts, err
}
