package history

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// Terms are what a merge depends on besides the note's history.
type Terms struct {
	Asked    bool                      // somebody wants the merge, and can look at the result
	Preview  bool                      // only what merges with the first side is wanted, which is much less work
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

// Merge works out how to make as few versions as it can of several sides. Their order makes no difference,
// unless the merge is asked for and some clash: the first side then takes in all that it can before the others meet.
func (n *Note) Merge(sides []Version, terms Terms) Merge {
	m := n.newMerger(terms)
	parts := m.reduce(sides)
	at := slices.IndexFunc(parts, func(p part) bool { return p.first })
	outcomes := []Outcome{parts[at].Outcome}
	for i, p := range parts {
		if i != at {
			_, p.Obstacle = m.join(parts[at], p)
			outcomes = append(outcomes, p.Outcome)
		}
	}
	return Merge{outcomes, m.missing, m.found}
}

// Needs returns the texts that are missing for a merge, if no more sides clash than are known to. It
// merges no text, so it is quick enough to follow every change.
func (n *Note) Needs(sides []Version, terms Terms) Missing {
	m := n.newMerger(terms)
	m.dry = true
	m.reduce(sides)
	return m.missing
}
