package history

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// Undoing a loss that was never published counts as no change. With one version, the restore is an undone
// tip. No tip can stand for several, since whatever follows a loss also follows the siblings that went with
// it. So there the drafts are let go of at once, as an undone tip is in the end, and revive takes them up
// again if the loss is published after all.

// A Withdrawal takes back the drafts that deleted or emptied a note in conflict.
type Withdrawal struct {
	drafts   Version
	Replaced Version // what those replaced, and first what the note's own file was at
}

// Withdrawal returns the way back to the conflict that an unpublished loss was part of, if there is one.
func (n *Note) Withdrawal(loss hold.Loss) (w Withdrawal, ok bool) {
	own := n.Own()
	if own.Size > 0 || n.tip(own.ID) < 0 || !n.partOf(loss, own) {
		return w, false
	}
	for n.partOf(loss, own) {
		if own, ok = n.Revision(own.Parents[0]); !ok {
			return w, false
		}
	}
	w.Replaced = Version{own}
	n.walk([]note.ID{n.state.File.Rev}, func(rev Revision) bool {
		if n.partOf(loss, rev) {
			w.drafts = append(w.drafts, rev)
		} else if rev.ID != own.ID {
			w.Replaced = append(w.Replaced, rev)
		}
		return w.drafts.Has(rev.ID)
	})
	return w, n.returnsToConflict(w) && (own.HasBody() || loss.Held)
}

// partOf reports whether a revision is one of the drafts that made a loss. A wipe may have taken a sibling
// a moment before its note, which looked like a choice to keep the note.
func (n *Note) partOf(loss hold.Loss, rev Revision) bool {
	switch {
	case !rev.Draft(), rev.Superseded, rev.Move != "", len(rev.Parents) == 0:
		return false
	case rev.Size == 0, rev.Adopted: // an adopted draft only stands for its parent
		return true
	}
	kept, _ := n.Revision(rev.Parents[0])
	return loss.Held && rev.Kind == note.Resolution && rev.Body == kept.Body && loss.At.Sub(rev.Time) <= hold.Window
}

// returnsToConflict reports whether the note had other versions, or has gained some, and a text would return.
func (n *Note) returnsToConflict(w Withdrawal) bool {
	others := slices.DeleteFunc(slices.Clone(n.Heads()), func(h Revision) bool { return w.drafts.Has(h.ID) })
	ownLost := w.Replaced[0].Draft() && !n.revivable(w.Replaced[0])
	hasText := slices.ContainsFunc(n.state.Published, Revision.HasBody) ||
		slices.ContainsFunc(w.Replaced, func(rev Revision) bool { return rev.HasBody() && n.revivable(rev) })
	return append(others, w.Replaced...).differ() && hasText && !ownLost
}

// revivable reports whether a revision is a draft that can be a tip again.
func (n *Note) revivable(rev Revision) bool {
	_, here := n.Body(rev.Body)
	return rev.Draft() && !rev.Superseded && here && !n.Forgot(rev)
}

// Withdraw makes heads again of what a loss replaced, and leaves the files to check-out. It returns the
// restores that it records, one for each text, which are not tips.
func (e Editor) Withdraw(w Withdrawal, program string) []Revision {
	made := e.recordRestores(w, program)
	e.dropTips(func(t Tip) bool { return w.drafts.Has(t.ID) })
	for _, rev := range slices.SortedFunc(slices.Values(w.Replaced), NewestFirst) {
		followed := slices.ContainsFunc(e.state.Tips, func(t Tip) bool { return e.Descends(t.Revision, rev.ID) })
		if e.revivable(rev) && !followed {
			body, _ := e.Body(rev.Body)
			e.addTip(rev, body)
		}
	}
	file := e.state.File
	file.Rev, file.Stale = w.Replaced[0].ID, TornRead // whoever saves it before check-out has not seen that text
	e.SetBaseline(file, false)
	e.reclaimEmptiedSiblings()
	return made
}

func (e Editor) recordRestores(w Withdrawal, program string) (made Version) {
	for _, rev := range w.Replaced {
		_, here := e.Body(rev.Body)
		outdated := slices.ContainsFunc(w.Replaced, func(r Revision) bool { return r.HasBody() && r.Body != rev.Body && e.Descends(r, rev.ID) })
		if !rev.HasBody() || !here || e.Forgot(rev) || outdated || made.hasBody(rev.Body) {
			continue
		}
		restore := note.Revision{
			Path: e.Path(), Kind: note.Restore, Program: program, Parents: []note.ID{e.state.File.Rev}, Body: rev.Body, Size: rev.Size,
		}
		made = append(made, Revision{Revision: e.w.Stamp(restore), Order: e.w.NextOrder(), Local: true})
		e.put(made[len(made)-1])
	}
	return made
}

// reclaimEmptiedSiblings has check-out write again the siblings that were emptied along with the note.
func (e Editor) reclaimEmptiedSiblings() {
	for _, b := range e.state.Siblings {
		if b.Edited && b.Stat.Size == 0 {
			b.Body, b.Edited, b.Notice = note.Sum(nil), false, false
			e.SetBaseline(b, true)
		}
	}
}

// reviveRestores makes tips of a restore and of those that a withdrawal made with it, since one alone would
// settle the other versions.
func (e Editor) reviveRestores(first Revision, log []Revision) {
	for _, rev := range slices.Backward(log) {
		alongside := rev.Kind == note.Restore && slices.Equal(rev.Parents, first.Parents) && e.revivable(rev) && e.tip(rev.ID) < 0
		if body, here := e.Body(rev.Body); here && (rev.ID == first.ID || alongside) {
			edit, edited := e.editSince(rev, log)
			e.addTip(rev, body)
			if text, here := e.Body(edit.Body); edited && here {
				e.Draft(note.Revision{Path: edit.Path, Kind: note.Restore, Parents: []note.ID{edit.ID, rev.ID}}.WithBody(text), text)
			}
		}
	}
}

// editSince returns the last edit made here of the text that a restore brought back, if that does not follow
// the loss. Whoever made it had the restore before them, so the two are not in conflict.
func (n *Note) editSince(restore Revision, log []Revision) (Revision, bool) {
	for _, rev := range log {
		counts := rev.Kind == note.Save || n.Heads().Has(rev.ID) // a choice may have been withdrawn in its turn
		if counts && rev.Local && rev.Size > 0 && rev.Order > restore.Order &&
			n.nearestCommon([]note.ID{rev.ID}, restore.Parents).hasBody(restore.Body) {
			return rev, true
		}
	}
	return Revision{}, false
}
