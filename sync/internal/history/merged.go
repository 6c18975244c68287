package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// RecordMerge adds the revisions for a merge, and returns the one that the first side has become. Those
// made unasked have no program, and ids that follow from their parents and text, so that two machines that
// both make them have made the same revisions.
func (e Editor) RecordMerge(m Merge, program string) Revision {
	first := e.recordOutcome(m.Outcomes[0], program)
	for _, o := range m.Outcomes[1:] {
		e.recordOutcome(o, program)
	}
	return first
}

func (e Editor) recordOutcome(o Outcome, program string) Revision {
	parents := o.Heads().IDs()
	switch {
	case !o.Merges():
		return o.Sides[0][0]
	case o.Moved == nil:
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

// automatic reports whether this is a merge that nobody asked for.
func (r Revision) automatic() bool { return r.Kind == note.Merge && r.Program == "" }

// MergeID returns an id that follows from a set of parents and a text.
func MergeID(parents []note.ID, body note.Hash) note.ID {
	var data []byte
	for _, id := range slices.SortedFunc(slices.Values(parents), note.ID.Compare) {
		data = append(data, id[:]...)
	}
	sum := note.Sum(append(data, body[:]...))
	return note.ID(sum[:len(note.ID{})])
}
