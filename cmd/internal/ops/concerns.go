package ops

import (
	"slices"

	"ohmem/sync"
)

// A ConcernKind is a kind of thing that waits for the user.
type ConcernKind string

// The kinds that a status lists.
const (
	ConcernConflict ConcernKind = "conflict"
	ConcernHeld     ConcernKind = "held"
	ConcernDropped  ConcernKind = "dropped"
	ConcernDeleted  ConcernKind = "deleted"
)

// A Concern is one thing that waits for the user.
type Concern struct {
	Kind    ConcernKind
	Subject string // the same for as long as it lasts; for a conflict, the note's path
	Detail  string // which may change meanwhile
}

// WithoutConcerns returns a status without the concerns that are known. It asks once about each.
func WithoutConcerns(s sync.Status, known func(Concern) bool) sync.Status {
	s.Conflicts = without(s.Conflicts, func(path string) bool {
		return known(Concern{Kind: ConcernConflict, Subject: path})
	})
	s.Held = without(s.Held, func(h sync.Held) bool {
		return known(Concern{ConcernHeld, h.Path + "\x00" + string(h.Reason), h.Detail})
	})
	s.Dropped = without(s.Dropped, func(d sync.Dropped) bool {
		return known(Concern{Kind: ConcernDropped, Subject: d.Path + "\x00" + string(d.Revision)})
	})
	s.DeletedByOthers = without(s.DeletedByOthers, func(w sync.Wipe) bool {
		return known(Concern{Kind: ConcernDeleted, Subject: string(w.ID)})
	})
	return s
}

// AwaitingDecision leaves out the notes that are only open, which sync by themselves once they are closed.
func AwaitingDecision(held []sync.Held) []sync.Held {
	return without(held, func(h sync.Held) bool { return h.Reason == sync.HoldOpen })
}

// Halted reports whether sync has stopped in a way that probably needs the user.
func Halted(state sync.State) bool { return state == sync.AuthRequired || state == sync.NeedsDecision }

func without[T any](items []T, leaveOut func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), leaveOut)
}
