package hold

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// A Source is who made a change, as far as the log says.
type Source struct{ Machine, Author string }

// A Removal is the deleting or emptying of a note by someone else. It is never held, but a wipe is reported.
type Removal struct {
	Source
	Rev     note.ID
	Made    time.Time // by its source's clock
	Arrived time.Time
	Wipe    note.ID // the first removal of the wipe that it is part of, or zero
}

// MarkWipes gives a Wipe to the removals that would have been held as one where they were made.
// textsLeft counts the notes that have text after all of them.
func MarkWipes(all []*Removal, textsLeft int) {
	bySource := map[Source][]*Removal{}
	for _, r := range all {
		bySource[r.Source] = append(bySource[r.Source], r)
	}
	for _, removals := range bySource {
		slices.SortStableFunc(removals, func(a, b *Removal) int { return a.Made.Compare(b.Made) })
		markWipesOfOneSource(removals, textsLeft)
	}
}

func markWipesOfOneSource(removals []*Removal, textsLeft int) {
	var recent []*Removal // those within the window that are in no wipe
	var last Removal      // of the latest wipe
	for i, r := range removals {
		if r.Wipe.IsZero() {
			recent = append(slices.DeleteFunc(recent, func(old *Removal) bool { return r.Made.Sub(old.Made) > Window }), r)
		}
		inLast := Loss{At: last.Made}
		switch {
		case !r.Wipe.IsZero():
			last = *r
		case !IsWipe(Singly, len(recent), textsLeft+len(removals)-1-i, inLast, r.Made):
			continue
		case !inLast.Recent(r.Made):
			last.Wipe = recent[0].Rev
		}
		for _, member := range recent {
			if r.Made.Sub(member.Made) <= Window {
				member.Wipe = last.Wipe
			}
		}
		recent, last.Made = nil, r.Made
	}
}
