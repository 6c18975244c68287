package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"ohmem/sync/internal/note"
)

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

// partsOf keeps the order of the sides, except that an empty text or a tombstone comes last, since
// what has taken one in seems to have removed the lines that it replaced.
func (m *merger) partsOf(sides []Version, first note.ID) []part {
	var written, empty, gone []part
	for _, side := range sides {
		p := part{Outcome: Outcome{Sides: []Version{side}}, id: MergeID(side.IDs(), side.Body())}
		p.first = side.Has(first)
		p.Body, p.unusable = m.Text(side[0])
		if reason := m.Held(side); reason != "" && p.first {
			p.unusable = Decline("your version is held (%s); ohmem status says what to do about that", reason)
		} else if reason != "" {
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

// reduce makes as few parts as it can of some sides.
func (m *merger) reduce(sides []Version) []part {
	byText := slices.SortedStableFunc(slices.Values(sides), func(a, b Version) int { return bytes.Compare(a[0].Body[:], b[0].Body[:]) })
	first := sides[0][0].ID
	if m.Asked {
		if whole, err := m.joinAll(m.partsOf(byText, first)); err == nil {
			return []part{whole}
		}
		others := slices.DeleteFunc(byText, func(side Version) bool { return side.Has(first) })
		byText = slices.Concat(sides[:1], others)
	}
	return m.gather(m.partsOf(byText, first))
}

// joinAll stops at the first part that does not merge.
func (m *merger) joinAll(parts []part) (whole part, err error) {
	whole = parts[0]
	for _, p := range parts[1:] {
		if whole, err = m.join(whole, p); err != nil {
			break
		}
	}
	return whole, err
}

// gather has each part in turn take in every other that it can, until no two of them merge.
func (m *merger) gather(waiting []part) (done []part) {
	for len(waiting) > 0 {
		p := waiting[0]
		waiting = waiting[1:]
		takeIn := func(other part) bool {
			if m.Preview && !p.first && !other.first {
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
