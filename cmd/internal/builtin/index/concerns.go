package index

import (
	"slices"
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
	s := &v.Status
	s.Conflicts = slices.DeleteFunc(slices.Clone(s.Conflicts), func(path string) bool { return isKnown("conflict", path, rivals(path)) })
	s.Held = slices.DeleteFunc(slices.Clone(s.Held), func(h sync.Held) bool { return isKnown("held", h.Path, string(h.Reason), h.Detail) })
	s.Dropped = slices.DeleteFunc(slices.Clone(s.Dropped), func(d sync.Dropped) bool { return isKnown("dropped", d.Path, string(d.Revision)) })
	if v.Overlong != "" && isKnown("overlong") {
		v.Overlong = ""
	}
	if trouble := v.syncTrouble(); trouble != "" && isKnown("sync", trouble) {
		v.Stopped, v.Status = nil, ops.Status{Status: sync.Status{Conflicts: s.Conflicts, Held: s.Held, Dropped: s.Dropped}}
	}
	return v, all
}
