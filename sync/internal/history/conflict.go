package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// A Side is one version of a note in conflict, and the file that shows it.
type Side struct {
	File string
	Fact Fact
}

// Sides returns the versions of a note, this machine's own first, and where each is shown. One that is
// yet to be checked out gets its likely name.
func (n *Note) Sides() (versions []Version, sides []Side) {
	versions = n.Versions()
	own := ownVersion(versions, n.state.File, n.Descends)
	versions = slices.Concat(versions[own:own+1], versions[:own], versions[own+1:])
	sides = []Side{{n.Path(), n.Fact(versions[0][max(0, versions[0].index(n.state.File.Rev))])}}
	for _, v := range versions[1:] {
		side := Side{note.Sibling(n.Path(), len(sides)), n.Fact(v[0])}
		for _, b := range slices.Backward(n.state.Siblings) {
			if i := v.index(b.Rev); i >= 0 {
				side = Side{b.Path, n.Fact(v[i])}
			}
		}
		sides = append(sides, side)
	}
	return versions, sides
}
