package ledger

import (
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// Lose records that the note was deleted or emptied at a time, and holds the losses that now make a wipe.
func (e Editor) Lose(manner hold.Manner, at time.Time) {
	rec, l := e.Record, e.Record.ledger
	// A scratch note that came and went unpublished is no loss to anyone.
	if rec.loss.Held || manner == hold.Singly && rec.Undone() && l.meta.Count > 0 && !rec.MovedHere() {
		return
	}
	rec.loss = hold.Loss{At: at, Held: manner == hold.ByGit}
	rec.changed()
	if rec.loss.Held {
		return
	}
	now, lastHeld := l.parts.Now(), l.lastHeld
	for name, other := range l.losses {
		if !other.loss.Recent(now) {
			delete(l.losses, name)
		}
	}
	if len(l.wipe) == 0 {
		lastHeld = hold.Loss{}
	}
	if !hold.IsWipe(manner, len(l.losses), int(l.total.Texts-rec.indexed.Texts), lastHeld, now) {
		return
	}
	for _, other := range l.losses {
		if len(other.Tips()) > 0 {
			other.loss.Held = true
			other.changed()
		}
	}
}

// ClearLoss ends a loss that has been confirmed or undone.
func (e Editor) ClearLoss() {
	history.ReleaseDeletionByGit(e.Editor)
	if e.Record.loss != (hold.Loss{}) {
		e.Record.loss = hold.Loss{}
		e.Record.changed()
	}
}

// ReviewGit ends the hold on what git did, if the log has come to say the same.
func (e Editor) ReviewGit() {
	if history.ReviewGit(e.Editor) {
		e.ClearLoss()
	}
}

// Verdict says whether one of the note's tips is held.
func (rec *Record) Verdict(t history.Tip) hold.Verdict {
	return hold.Draft{
		Screened: t.Hold, Loss: rec.loss, Empty: t.Size == 0, New: !rec.Published(), Published: int(rec.ledger.total.Published),
	}.Verdict()
}

// Publishable returns the tips that count as a change and are not held.
func (rec *Record) Publishable() (tips []history.Revision) {
	for _, t := range rec.Tips() {
		if !rec.Undone() && !rec.held(t) && !rec.destinationHeld(t.Revision) && !rec.followsWipedMove(t.Revision) {
			tips = append(tips, t.Revision)
		}
	}
	return tips
}

func (rec *Record) held(t history.Tip) bool { return rec.Verdict(t).Reason != "" }

// destinationHeld keeps the two halves of a move together, or the note would vanish elsewhere while it is
// held here.
func (rec *Record) destinationHeld(rev history.Revision) bool {
	if !rev.MovedAway() {
		return false
	}
	to := rec.MovedTo(rev)
	if to == nil { // it has been deleted since, perhaps in a wipe
		to = rec.LastName()
	}
	return slices.ContainsFunc(to.Tips(), rec.ledger.Record(string(to.Name())).held)
}

// followsWipedMove does the same for a name that is in use again, whose tip would take the move along.
func (rec *Record) followsWipedMove(tip history.Revision) bool {
	if rec.ledger.Wipe().Len() == 0 {
		return false
	}
	first := rec.Outgoing(tip)[0]
	move, _ := rec.Revision(first.ID)
	takesText := slices.ContainsFunc(first.Parents, func(id note.ID) bool {
		base, _ := rec.Revision(id)
		return base.HasBody()
	})
	return first.ID != tip.ID && takesText && rec.ledger.Record(rec.ledger.Record(move.Move).LastName().Path()).loss.Held
}
