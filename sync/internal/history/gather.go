package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"ohmem/sync/internal/note"
)

// maxClashes bounds the wait for a merge that is asked for. Past it, versions are tried only against the first.
const maxClashes = 500

// A merger works out one Merge.
type merger struct {
	*Note
	Terms
	past    *Note // the same note, for walks through its ancestry
	dry     bool  // it only looks for the bases, and takes every two texts to merge
	found   Clashes
	missing Missing
	bases   map[baseKey]foundBase
}

func (n *Note) newMerger(terms Terms) *merger {
	return &merger{Note: n, Terms: terms, past: n.readOnce(), found: Clashes{}, bases: map[baseKey]foundBase{}}
}

// A part is some sides that have been merged so far.
type part struct {
	Outcome
	id       note.ID // follows from its heads and its text
	first    bool    // it has the first side
	gone     Version // the side that deleted or moved the note, if it has that one
	unusable error   // why it merges with nothing
}

// partsOf puts sides in the order in which they are merged. An empty text or a tombstone comes last, since
// what has taken one in seems to have removed the lines that it replaced.
func (m *merger) partsOf(sides []Version) []part {
	var written, empty, gone []part
	for _, side := range m.ordered(sides) {
		p := part{Outcome: Outcome{Sides: []Version{side}}, id: MergeID(side.IDs(), side.Body())}
		p.first = side.Has(sides[0][0].ID)
		p.Body, p.unusable = m.Text(side[0])
		if reason := m.Held(side); reason != "" {
			p.unusable = Decline("one version is held (%s)", reason)
		}
		switch {
		case side[0].Deleted():
			p.gone = side
			gone = append(gone, p)
		case isEmpty(p.Body):
			empty = append(empty, p)
		default:
			written = append(written, p)
		}
	}
	return slices.Concat(written, empty, gone)
}

func (m *merger) ordered(sides []Version) []Version {
	sides = slices.Clone(sides)
	free := sides
	if m.Asked {
		free = sides[1:]
	}
	slices.SortStableFunc(free, func(a, b Version) int { return bytes.Compare(a[0].Body[:], b[0].Body[:]) })
	return sides
}

// gather has each part in turn take in every other that it can, until no two of them merge.
func (m *merger) gather(waiting []part) (done []part) {
	for len(waiting) > 0 {
		p := waiting[0]
		waiting = waiting[1:]
		takeIn := func(other part) bool {
			if m.Asked && len(m.found) >= maxClashes && !p.first && !other.first {
				return false
			}
			both, err := m.join(p, other)
			if err == nil {
				p = both
			}
			return err == nil
		}
		for had := 0; had < len(p.Sides); {
			had = len(p.Sides)
			done, waiting = slices.DeleteFunc(done, takeIn), slices.DeleteFunc(waiting, takeIn)
		}
		done = append(done, p)
	}
	return done
}

// join makes one part of two, and takes note of the texts that it lacks for that.
func (m *merger) join(a, b part) (both part, err error) {
	switch err = cmp.Or(a.unusable, b.unusable); {
	case err != nil:
	case a.gone != nil:
		both.gone = a.gone
		both.Moved, both.Body, err = m.acrossMove(a, b)
	case b.gone != nil:
		return m.join(b, a)
	default:
		both.Body, err = m.inPlace(a, b)
	}
	if missing, ok := errors.AsType[Missing](err); ok {
		m.missing = m.missing.With(missing)
	}
	if err != nil {
		return part{}, err
	}
	both.Sides, both.first = slices.Concat(a.Sides, b.Sides), a.first || b.first
	both.id = MergeID(both.Heads().IDs(), note.Sum(both.Body))
	return both, nil
}
