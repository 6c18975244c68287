package history

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

// A pull or a change of branch says nothing about what the notes should be on other machines. So a tip that
// git had a hand in is held, with the saves that follow it, for as long as it would take anything from them.

// HoldForGit says that git made a tip.
func HoldForGit(e Editor, id note.ID) {
	if takesAway(e.Note, e.state.Tips[e.tip(id)]) {
		e.Hold(id, hold.Git)
	}
}

// HeldForGit reports whether any of a note's tips is held for what git did.
func HeldForGit(n *Note) bool { return slices.ContainsFunc(n.state.Tips, heldForGit) }

// ReviewGit releases the tips that the log has caught up with, as when the commit that was pulled came
// from a machine that also published its text. It reports whether there were any.
func ReviewGit(e Editor) bool {
	return releaseFromGit(e, func(t Tip) bool { return !takesAway(e.Note, t) })
}

// BeforeGit returns the published revision that git took the note's file away from, while that is held.
func BeforeGit(n *Note) (Revision, bool) {
	for _, t := range n.state.Tips {
		if heldForGit(t) && t.ID == n.state.File.Rev && len(t.Bases) > 0 {
			return n.Revision(t.Bases[0])
		}
	}
	return Revision{}, false
}

// ReleaseDeletionByGit releases a tip by which git deleted or emptied the note.
func ReleaseDeletionByGit(e Editor) { releaseFromGit(e, func(t Tip) bool { return t.Size == 0 }) }

func releaseFromGit(e Editor, release func(Tip) bool) (released bool) {
	for i, t := range e.state.Tips {
		if heldForGit(t) && release(t) {
			body, _ := e.Body(t.Body)
			e.state.Tips[i].Hold = hold.Screen(body, accepted(e.Note, t))
			e.w.Changed()
			released = true
		}
	}
	return released
}

func heldForGit(t Tip) bool { return t.Hold.Reason == hold.Git }

// followsGit reports whether a new revision goes on from a held one of git's, without anyone having chosen
// between that and what it replaced.
func followsGit(n *Note, rev Revision) bool {
	return rev.Kind == note.Save && slices.ContainsFunc(n.state.Tips, func(t Tip) bool {
		return heldForGit(t) && !t.Undone && slices.Contains(rev.Parents, t.ID)
	})
}

// takesAway reports whether publishing a tip would cost other machines a note, a line or a deletion.
func takesAway(n *Note, t Tip) bool {
	if t.Undone || Version(n.state.Published).hasBody(t.Body) {
		return false
	}
	body, _ := n.Body(t.Body)
	return slices.ContainsFunc(t.Bases, func(id note.ID) bool {
		base, _ := n.Revision(id)
		text, here := n.Body(base.Body)
		return base.Deleted() || t.Deleted() || !here || len(lines.Of(text).Without(lines.Of(body))) > 0
	})
}
