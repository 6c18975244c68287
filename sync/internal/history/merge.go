package history

import (
	"bytes"
	"errors"
	"slices"

	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// maxMerges bounds the merging of ancestors, which criss-crossed histories can make exponential.
const maxMerges = 200

// An Outcome is a merge that has been worked out and not yet recorded.
type Outcome struct {
	Sides []Version
	Body  []byte
	Moved *Note // where Body goes, if one side moved the note there
	Final bool  // it was declined for what these heads hold, so it would be again
}

// Merge works out the merge of several sides. Only when asked are two notes with no common past merged,
// as if both had started from nothing.
func (n *Note) Merge(sides []Version, asked bool) (o Outcome, err error) {
	o.Sides = sides
	m := merger{Note: n, asked: asked}
	switch gone := slices.IndexFunc(sides, func(v Version) bool { return v[0].Deleted() }); {
	case gone < 0:
		o.Body, err = m.fold(sides)
		o.Final = errors.Is(err, ErrConflict)
	case len(sides) == 2:
		o.Moved, o.Body, err = m.acrossMove(sides[gone], sides[1-gone])
	default:
		err = Decline("one side deleted or moved the note, and several changed it")
	}
	if err == nil && len(o.Body) > note.MaxSize {
		err = Decline("the result would be over the limit of 1 MiB for a note")
	}
	return o, err
}

// RecordMerge adds the revisions for an outcome. Those made unasked have no program, and ids that follow
// from their parents and text, so that two machines that both make them have made the same revisions.
func (e Editor) RecordMerge(o Outcome, program string) Revision {
	parents := slices.Concat(o.Sides...).IDs()
	if o.Moved == nil {
		return e.draftMerge(note.Revision{Parents: parents, Program: program}.WithBody(o.Body), o.Body, nil)
	}
	there := o.Moved.Heads()
	if rev := (note.Revision{Parents: there.IDs(), Program: program}).WithBody(o.Body); rev.Body != there.Body() {
		e.w.Edit(o.Moved.Name()).draftMerge(rev, o.Body, slices.Clone(parents))
	}
	return e.draftMerge(note.Revision{Parents: parents, Program: program, Move: o.Moved.Path()}, nil, nil)
}

func (e Editor) draftMerge(rev note.Revision, body []byte, sources []note.ID) Revision {
	rev.Path, rev.Kind = e.Path(), note.Merge
	// Rule: An automatic merge has the same id on every machine.
	if rev.Program == "" {
		rev.ID = MergeID(union(sources, rev.Parents), rev.Body)
	}
	if _, taken := e.Revision(rev.ID); taken {
		rev.ID = note.ID{}
	}
	return e.Draft(rev, body)
}

// MergeID returns an id that follows from a set of parents and a text.
func MergeID(parents []note.ID, body note.Hash) note.ID {
	var data []byte
	for _, id := range slices.SortedFunc(slices.Values(parents), note.ID.Compare) {
		data = append(data, id[:]...)
	}
	sum := note.Sum(append(data, body[:]...))
	return note.ID(sum[:len(note.ID{})])
}

// A merger finds the bases for one merge.
type merger struct {
	*Note
	asked  bool
	merges int
}

// fold merges sides one after another, each against what it has in common with those before.
func (m *merger) fold(sides []Version) ([]byte, error) {
	merged, err := m.Text(sides[0][0])
	ids := sides[0].IDs()
	for _, side := range sides[1:] {
		if err == nil {
			merged, err = m.combine(merged, ids, side)
		}
		ids = append(ids, side.IDs()...)
	}
	return merged, err
}

func (m *merger) combine(ours []byte, ids []note.ID, side Version) ([]byte, error) {
	theirs, err := m.Text(side[0])
	if err != nil || bytes.Equal(ours, theirs) {
		return ours, err
	}
	base, err := m.base(ids, side.IDs())
	if err != nil {
		return nil, err
	}
	return MergeText(base, ours, theirs)
}

// base returns the text that two sides started from: that of their nearest common ancestors, merged
// if there are several.
func (m *merger) base(ours, theirs []note.ID) ([]byte, error) {
	var bases []Version
	common := m.nearestCommon(ours, theirs)
	// Rule: An edit is not merged into another note that has taken the name.
	if m.replaced(ours, common, m.asked) || m.replaced(theirs, common, m.asked) {
		return nil, Decline("another note may have taken this name since they parted")
	}
	for _, rev := range common {
		if rev.Skipped() {
			return nil, Decline("the text that both started from was never published, so only the machine that wrote both can merge them")
		}
		if _, here := m.Body(rev.Body); !here && m.Forgot(rev) {
			return nil, Decline("the text that both started from was erased by ohmem forget")
		}
		if !rev.Deleted() {
			bases = append(bases, Version{rev})
		}
	}
	m.merges += len(bases)
	switch {
	case m.merges > maxMerges:
		return nil, Decline("their history is too tangled")
	case len(bases) > 0:
		return m.fold(bases)
	case !m.asked:
		return nil, Decline("they have no common past")
	}
	return nil, nil
}

// acrossMove carries an edit to where the other side moved the note.
func (m *merger) acrossMove(gone, edited Version) (*Note, []byte, error) {
	var to *Note
	for _, tombstone := range gone {
		next := m.MovedTo(tombstone)
		if next == nil || to != nil && next != to {
			return nil, nil, Decline("one side deleted the note that the other changed")
		}
		to = next
	}
	if to == m.Note || to.InConflict() {
		return nil, nil, Decline("it was moved to %s, which has a conflict of its own", to.Path())
	}
	// Rule: An edit follows a move only into the note that was moved.
	if !to.cameFrom(m.Note) {
		return nil, nil, Decline("it was moved, but what %s holds now came from elsewhere", to.Path())
	}
	if !slices.ContainsFunc(m.nearestCommon(gone.IDs(), edited.IDs()), Revision.HasBody) {
		return nil, nil, Decline("the note that was moved to %s is not this one", to.Path())
	}
	there, err := to.Text(to.Heads()[0])
	if err != nil {
		return nil, nil, err
	}
	body, err := m.combine(there, gone.IDs(), edited)
	return to, body, err
}

// MergeText is the three-way merge of notes. A refusal wraps ErrConflict.
func MergeText(base, ours, theirs []byte) ([]byte, error) {
	merged, err := merge.Loose.Merge(base, ours, theirs)
	if err != nil {
		return nil, Decline("%v", err)
	}
	return merged, nil
}

// Decline says why versions cannot be merged.
func Decline(format string, args ...any) error { return Refuse(ErrConflict, format, args...) }
