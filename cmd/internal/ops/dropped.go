package ops

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"ohmem/sync"
)

// A Drop is a note's row in the list of dropped lines.
type Drop struct {
	sync.Dropped
	// Blocked says that the note is also in conflict, which is what a resolution settles first.
	Blocked bool
}

// DropOf returns a note's row, if it has one.
func DropOf(s sync.Status, path string) (Drop, bool) {
	path = norm.NFC.String(path)
	i := slices.IndexFunc(s.Dropped, func(d sync.Dropped) bool { return norm.NFC.String(d.Path) == path })
	if i < 0 {
		return Drop{}, false
	}
	return Drop{s.Dropped[i], slices.Contains(s.Conflicts, s.Dropped[i].Path)}, true
}
