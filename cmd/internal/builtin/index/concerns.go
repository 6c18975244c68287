package index

import (
	"strings"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// A Concern names one thing that needs attention, and stays the same for as long as that lasts.
type Concern string

// Untold returns the vault with only the concerns that are not known, and all that it has. A conflict is new
// if its rivals are, which are the other versions of a note.
func (v Vault) Untold(known func(Concern) bool, rivals func(path string) string) (_ Vault, all []Concern) {
	isKnown := func(parts ...string) bool {
		all = append(all, Concern(strings.Join(parts, "\x00")))
		return known(all[len(all)-1])
	}
	s := ops.WithoutConcerns(v.Status.Status, func(c ops.Concern) bool {
		if c.Kind == ops.ConcernConflict {
			c.Detail = rivals(c.Subject)
		}
		return isKnown(string(c.Kind), c.Subject, c.Detail)
	})
	v.Status.Status = s
	if v.Overlong != "" && isKnown("overlong") {
		v.Overlong = ""
	}
	if trouble := v.syncTrouble(); trouble != "" && isKnown("sync", trouble) {
		lists := sync.Status{Conflicts: s.Conflicts, Held: s.Held, Dropped: s.Dropped, DeletedByOthers: s.DeletedByOthers}
		v.Stopped, v.Status = nil, ops.Status{Status: lists}
	}
	return v, all
}
