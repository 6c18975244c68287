package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// Terms are what a merge depends on besides the note's history.
type Terms struct {
	Asked    bool                      // somebody wants the merge, and can look at the result
	Held     func(Version) hold.Reason // why a version is held, if it is
	JustGone func(*Note) bool          // whether a note's file has gone, and may yet come back
	Clashes  Clashes                   // those that an earlier merge on these terms found
}

// Clashes remembers why pairs of texts do not merge, or each save of a note with many versions would try them all.
type Clashes map[[2]note.ID]error

// An Outcome is one version that a merge would leave.
type Outcome struct {
	Sides    []Version // what goes into it; a side that is alone stays as it is
	Body     []byte
	Moved    *Note // where Body goes, if one side moved the note there
	Obstacle error // why it does not merge with the first outcome
}

// Merges reports whether the outcome is a new version.
func (o Outcome) Merges() bool { return len(o.Sides) > 1 }

// Heads returns the revisions of all its sides.
func (o Outcome) Heads() Version { return slices.Concat(o.Sides...) }

// A Merge has been worked out and not yet recorded.
type Merge struct {
	Outcomes []Outcome // the first has the first side in it
	Missing  Missing   // with these texts it might leave fewer
	Clashes  Clashes
}

// Settles returns how many fewer versions the merge leaves.
func (m Merge) Settles() (n int) {
	for _, o := range m.Outcomes {
		n += len(o.Sides) - 1
	}
	return n
}

// Obstacle returns why the merge leaves more than one version, or nil.
func (m Merge) Obstacle() error {
	if len(m.Outcomes) < 2 {
		return nil
	}
	return m.Outcomes[1].Obstacle
}

// Merge works out how to make as few versions as it can of several sides. When asked, the first side takes
// in all that it can before the others meet. Otherwise the order of the sides makes no difference.
func (n *Note) Merge(sides []Version, terms Terms) Merge {
	m := merger{Note: n, Terms: terms, found: Clashes{}, bases: map[baseKey]foundBase{}}
	parts := m.gather(m.partsOf(sides))
	at := slices.IndexFunc(parts, func(p part) bool { return p.Heads().Has(sides[0][0].ID) })
	outcomes := []Outcome{parts[at].Outcome}
	for i, p := range parts {
		if i != at {
			_, p.Obstacle = m.join(parts[at], p)
			outcomes = append(outcomes, p.Outcome)
		}
	}
	return Merge{outcomes, m.missing, m.found}
}

// A merger works out one Merge.
type merger struct {
	*Note
	Terms
	found   Clashes
	missing Missing
	bases   map[baseKey]foundBase
}

// A part is some sides that have been merged so far.
type part struct {
	Outcome
	id       note.ID // follows from its heads and its text
	gone     Version // the side that deleted or moved the note, if it has that one
	unusable error   // why it merges with nothing
}

// partsOf puts sides in the order in which they are merged. An empty text or a tombstone comes last, since
// what has taken one in seems to have removed the lines that it replaced.
func (m *merger) partsOf(sides []Version) []part {
	var written, empty, gone []part
	for _, side := range m.ordered(sides) {
		p := part{Outcome: Outcome{Sides: []Version{side}}, id: MergeID(side.IDs(), side.Body())}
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
		m.missing = append(m.missing, slices.DeleteFunc(slices.Clone(missing), func(rev Revision) bool { return Version(m.missing).Has(rev.ID) })...)
	}
	if err != nil {
		return part{}, err
	}
	both.Sides = slices.Concat(a.Sides, b.Sides)
	both.id = MergeID(both.Heads().IDs(), note.Sum(both.Body))
	return both, nil
}
