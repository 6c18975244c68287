package history

import (
	"slices"
	"time"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// Previous returns what the note's file held before its present text. The gap that a move left does not count.
func (n *Note) Previous() (Revision, bool) {
	rev, ok := n.Revision(n.state.File.Rev)
	for body := rev.Body; ok && len(rev.Parents) > 0; {
		parents := rev.Parents
		rev, ok = n.Revision(parents[0])
		for _, id := range parents[1:] {
			if other, _ := n.Revision(id); other.Body != body && (rev.Body == body || other.Local && !rev.Local) {
				rev = other
			}
		}
		if ok && rev.Body != body && !rev.MovedAway() {
			return rev, true
		}
	}
	return Revision{}, false
}

// BeforeLoss returns the last text of a deleted or emptied note. Where a sibling went too, it returns
// each version, so that the conflict comes back, and first this machine's own, which takes the note's name.
func (n *Note) BeforeLoss(loss hold.Loss) (texts []Revision) {
	together := loss.Held || n.Own().Kind == note.Resolution
	first, stranded := strandingMove(n)
	passedThrough := stranded && n.Own().MovedAway()
	n.walk([]note.ID{n.state.File.Rev}, func(rev Revision) bool {
		if passedThrough && rev.Draft() && rev.Order >= first.Order { // that text has gone on to another name
			return true
		}
		if rev.Size > 0 && !slices.ContainsFunc(texts, func(t Revision) bool { return t.Body == rev.Body }) {
			texts = append(texts, rev)
		}
		return rev.Size == 0 && (together || len(texts) == 0) && (rev.Deleted() || !loss.At.IsZero())
	})
	if to, ok := n.Previous(); len(texts) == 0 && ok && to.HasBody() {
		texts = append(texts, to)
	}
	if !together {
		texts = texts[:min(1, len(texts))]
	}
	if own := slices.IndexFunc(texts, func(t Revision) bool { return t.Local }); own > 0 {
		texts[0], texts[own] = texts[own], texts[0]
	}
	return slices.DeleteFunc(slices.Clone(texts), func(to Revision) bool {
		return n.Forgot(to) || slices.ContainsFunc(texts, func(t Revision) bool { return t.ID != to.ID && n.Descends(t, to.ID) })
	})
}

// At returns what the note was at a time, by the clocks of the machines that wrote it, or the zero
// Revision if it had not been made.
func (n *Note) At(at time.Time) (then Revision) {
	n.walk([]note.ID{n.state.File.Rev}, func(rev Revision) bool {
		if !rev.Time.After(at) && (then.ID.IsZero() || n.outranks(rev, then)) {
			then = rev
		}
		return rev.Time.After(at)
	})
	return then
}

// outranks reports whether a, and not b, was the note at a time when both had been made. Of the sides
// of a conflict, that is this machine's own.
func (n *Note) outranks(a, b Revision) bool {
	switch {
	case n.Descends(a, b.ID) || n.Descends(b, a.ID):
		return n.Descends(a, b.ID)
	case a.Local != b.Local:
		return a.Local
	}
	return a.Time.After(b.Time)
}
