package history

import (
	"cmp"
	"slices"
	"sync"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

// mostSteps bounds the texts that one push sends of one note.
const mostSteps = 64

// BySession is Outgoing with an entry for each session that had a turn at the note, so that other machines
// can tell their work apart. A turn gets one only if that sends no line which the tip would not, or the
// log has not. An entry that still covers several sessions is marked as shared.
func (n *Note) BySession(tip Revision) []note.Revision {
	steps := n.steps(tip)
	entries := n.Outgoing(steps[0])
	for i, step := range steps[1:] {
		bases, skipped := n.lineageFrom(step, steps[i].ID)
		entries = append(entries, n.spell(step, bases, skipped))
	}
	for i, entry := range entries {
		if entry.HasBody() {
			entries[i].Byline = n.bylineOf(entry)
		}
	}
	return entries
}

// steps returns the drafts to publish for a tip, oldest first. The last is the tip itself.
func (n *Note) steps(tip Revision) Version {
	steps, sendable := Version{tip}, sync.OnceValue(func() func(Revision) bool { return n.sendableWith(tip) })
	for later := tip; len(n.state.Tips) == 1 && len(steps) < mostSteps; {
		draft, ok := n.draftBefore(later)
		if !ok {
			break
		}
		endsTurn := draft.Session != later.Session || later.Kind == note.Merge && draft.Byline != note.Byline{}
		if endsTurn && sendable()(draft) {
			steps = append(steps, draft)
		}
		later = draft
	}
	slices.Reverse(steps)
	return steps
}

// draftBefore returns the one draft that a text was made from, if its other parents are all published.
func (n *Note) draftBefore(rev Revision) (Revision, bool) {
	drafts := slices.DeleteFunc(n.parents(rev), func(parent Revision) bool { return !parent.Draft() })
	if len(drafts) != 1 || !rev.HasBody() || rev.Move != "" {
		return Revision{}, false
	}
	return drafts[0], drafts[0].HasBody() && !drafts[0].Superseded && !drafts[0].Adopted
}

// sendableWith returns a test of whether every line of a draft is in a tip or in what the tip started from.
func (n *Note) sendableWith(tip Revision) func(Revision) bool {
	bases, _ := n.lineage(tip)
	var known lines.Text
	for _, rev := range append(bases, tip) {
		if body, here := n.Body(rev.Body); here && !n.Forgot(rev) {
			known = append(known, lines.Of(body)...)
		}
	}
	return func(draft Revision) bool {
		body, here := n.Body(draft.Body)
		return here && draft.Size > 0 && !n.Forgot(draft) && len(lines.Of(body).Without(known)) == 0
	}
}

// bylineOf adds to an entry's byline those of the drafts that it skips, under this name or one that it was moved from.
func (n *Note) bylineOf(entry note.Revision) note.Byline {
	var drafts Version
	for _, id := range append(slices.Clone(entry.Supersedes), entry.ID) {
		draft, _ := n.Revision(id)
		drafts = append(drafts, draft)
	}
	for i := 0; i < len(drafts); i++ {
		if moved := drafts[i]; moved.HasBody() && moved.Move != "" {
			drafts = append(drafts, slices.DeleteFunc(n.earlier(moved), func(rev Revision) bool {
				return !rev.Draft() || rev.Superseded || rev.Order > moved.Order || drafts.Has(rev.ID)
			})...)
		}
	}
	for _, draft := range drafts {
		if draft.HasBody() && !draft.Unasked() {
			entry.Byline = entry.With(draft.Byline)
		}
	}
	return entry.Byline
}

// SetByline gives a published revision the byline that its entry has, unless it was made here and has its own.
func (e Editor) SetByline(id note.ID, byline note.Byline) {
	rev, ok := e.Revision(id)
	if !ok {
		return
	}
	rev.Byline = cmp.Or(rev.Byline, byline)
	if i := Version(e.state.Published).index(id); i >= 0 {
		e.state.Published[i] = rev
	}
	e.put(rev)
	e.w.Changed()
}
