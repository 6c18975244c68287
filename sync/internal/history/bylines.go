package history

import (
	"slices"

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
	entries := n.Outgoing(steps[0].Revision)
	for i, step := range steps[1:] {
		entries = append(entries, n.spell(step.Revision, Version{steps[i].Revision}, step.skipped))
	}
	for i, entry := range entries {
		entries[i].Shared = entry.Shared || entry.HasBody() && n.coversOthers(entry)
	}
	return entries
}

// A step is a draft to publish, with those between it and the step before.
type step struct {
	Revision
	skipped Version
}

// steps returns the drafts to publish for a tip, oldest first. The last is the tip itself.
func (n *Note) steps(tip Revision) []step {
	steps := []step{{Revision: tip}}
	var sendable func(Revision) bool
	for later := tip; len(n.state.Tips) == 1 && len(steps) < mostSteps; {
		draft, ok := n.draftBefore(later)
		if !ok {
			break
		}
		if draft.Session != later.Session && sendable == nil {
			sendable = n.sendableWith(tip)
		}
		if last := &steps[len(steps)-1]; draft.Session != later.Session && sendable(draft) {
			steps = append(steps, step{Revision: draft})
		} else {
			last.skipped = append(last.skipped, draft)
		}
		later = draft
	}
	slices.Reverse(steps)
	return steps
}

// draftBefore returns the draft that another is a plain edit of, if it is one.
func (n *Note) draftBefore(rev Revision) (Revision, bool) {
	if len(rev.Parents) != 1 || !rev.HasBody() || rev.Move != "" {
		return Revision{}, false
	}
	parent, ok := n.Revision(rev.Parents[0])
	return parent, ok && parent.Draft() && parent.HasBody() && !parent.Superseded && !parent.Adopted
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

// coversOthers reports whether an entry has the changes of a draft that was written outside its own session,
// under this name or one that it was moved from.
func (n *Note) coversOthers(entry note.Revision) bool {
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
	return slices.ContainsFunc(drafts, func(draft Revision) bool {
		return draft.HasBody() && !draft.Unasked() && (draft.Shared || draft.Session != entry.Session)
	})
}

// SetByline gives a published revision the byline that its entry has.
func (e Editor) SetByline(id note.ID, byline note.Byline) {
	rev, ok := e.Revision(id)
	if !ok {
		return
	}
	rev.Byline = byline
	if i := Version(e.state.Published).index(id); i >= 0 {
		e.state.Published[i] = rev
	}
	e.put(rev)
	e.w.Changed()
}
