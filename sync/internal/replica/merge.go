package replica

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// maxMerges bounds the merging of ancestors, which criss-crossed histories can make exponential.
const maxMerges = 200

// An outcome is a merge that has been worked out and not yet recorded.
type outcome struct {
	sides []version
	body  []byte
	moved *record // where body goes, if one side moved the note there
	final bool    // it follows from these heads alone, so it would be the same again
}

// SetAutoMerge says whether clean merges are applied unasked.
func (r *Replica) SetAutoMerge(on bool) {
	_ = r.locked(func() error {
		if on && !r.autoMerge {
			for name, rec := range r.conflicts {
				r.due[name] = rec
			}
		}
		r.autoMerge = on
		return nil
	})
}

// mergeUnasked applies every clean merge of two versions, in an order that is the same on any machine.
func (r *Replica) mergeUnasked(rec *record) error {
	for r.autoMerge && !rec.declined && r.conflicts[rec.name] != nil {
		versions := rec.versions()
		slices.SortFunc(versions, func(a, b version) int { return bytes.Compare(a[0].Body[:], b[0].Body[:]) })
		o, err := r.mergeAnyPair(rec, versions)
		if err != nil {
			rec.declined = !errors.As(err, new(Missing))
			return nil
		}
		if err := r.room(); err != nil {
			return err
		}
		r.recordMerge(rec, o, "")
		if len(rec.versions()) >= len(versions) { // a bug, which must not keep the vault's lock for ever
			rec.declined = true
			r.Warn(fmt.Errorf("a merge of %s settled nothing", rec.path()))
		}
	}
	return nil
}

// mergeAnyPair remembers the pairs that clash, or each save of a note with many versions would try them all.
func (r *Replica) mergeAnyPair(rec *record, versions []version) (outcome, error) {
	failure, clashes := ErrConflict, map[note.ID]bool{}
	for i, a := range versions {
		for _, b := range versions[i+1:] {
			pair := mergeID(append(a.ids(), b.ids()...), note.Hash{})
			if clashes[pair] = rec.clashes[pair]; clashes[pair] {
				continue
			}
			switch o, err := r.mergeAll(rec, []version{a, b}, false); {
			case err == nil:
				return o, nil
			case errors.As(err, new(Missing)):
				failure = err
			default:
				clashes[pair] = o.final
			}
		}
	}
	rec.clashes = clashes
	return outcome{}, failure
}

// mergeAll works out the merge of several sides. Only when asked are two notes with no common past
// merged, as if both had started from nothing.
func (r *Replica) mergeAll(rec *record, sides []version, asked bool) (outcome, error) {
	o := outcome{sides: sides}
	m := merger{Replica: r, rec: rec, asked: asked}
	for _, t := range rec.tips {
		reason, _ := r.holdOn(rec, t)
		if reason != "" && slices.ContainsFunc(sides, func(v version) bool { return v.has(t.ID) }) {
			return o, declined("one version is held (%s)", reason)
		}
	}
	var err error
	if gone := slices.IndexFunc(sides, func(v version) bool { return v[0].Deleted() }); gone < 0 {
		o.body, err = m.fold(sides)
		o.final = errors.Is(err, ErrConflict)
	} else if len(sides) == 2 {
		o.moved, o.body, err = m.acrossMove(sides[gone], sides[1-gone])
	} else {
		err = declined("one side deleted or moved the note, and several changed it")
	}
	if err == nil && len(o.body) > note.MaxSize {
		err = declined("the result would be over the limit of 1 MiB for a note")
	}
	return o, err
}

// recordMerge adds the revision for an outcome. One made unasked has no program, and an id that follows
// from its parents and text, so that two machines that both make it have made one revision.
func (r *Replica) recordMerge(rec *record, o outcome, program string) Revision {
	add := func(rec *record, rev note.Revision, body []byte, sources []note.ID) Revision {
		rev.Path, rev.Kind, rev.Program = rec.path(), note.Merge, program
		// Rule: An automatic merge has the same id on every machine.
		if program == "" {
			rev.ID = mergeID(union(sources, rev.Parents), rev.Body)
		}
		if _, taken := r.revision(rec, rev.ID); taken {
			rev.ID = note.ID{}
		}
		return r.draft(rec, rev, body)
	}
	parents := slices.Concat(o.sides...).ids()
	if o.moved == nil {
		return add(rec, note.Revision{Parents: parents}.WithBody(o.body), o.body, nil)
	}
	there := o.moved.versions()[0]
	if rev := (note.Revision{Parents: there.ids()}).WithBody(o.body); rev.Body != there.body() {
		add(o.moved, rev, o.body, slices.Clone(parents))
	}
	return add(rec, note.Revision{Parents: parents, Move: o.moved.path()}, nil, nil)
}

func mergeID(parents []note.ID, body note.Hash) note.ID {
	var data []byte
	for _, id := range slices.SortedFunc(slices.Values(parents), note.ID.Compare) {
		data = append(data, id[:]...)
	}
	sum := note.Sum(append(data, body[:]...))
	return note.ID(sum[:len(note.ID{})])
}

// A merger finds the bases for one merge.
type merger struct {
	*Replica
	rec    *record
	asked  bool
	merges int
}

// fold merges sides one after another, each against what it has in common with those before.
func (m *merger) fold(sides []version) ([]byte, error) {
	merged, err := m.text(m.rec, sides[0][0])
	ids := sides[0].ids()
	for _, side := range sides[1:] {
		if err == nil {
			merged, err = m.combine(merged, ids, side)
		}
		ids = append(ids, side.ids()...)
	}
	return merged, err
}

func (m *merger) combine(ours []byte, ids []note.ID, side version) ([]byte, error) {
	theirs, err := m.text(m.rec, side[0])
	if err != nil || bytes.Equal(ours, theirs) {
		return ours, err
	}
	base, err := m.base(ids, side.ids())
	if err != nil {
		return nil, err
	}
	return Merge(base, ours, theirs)
}

// base returns the text that two sides started from: that of their nearest common ancestors, merged
// if there are several.
func (m *merger) base(ours, theirs []note.ID) ([]byte, error) {
	var bases []version
	common := m.nearestCommon(m.rec, ours, theirs)
	// Rule: An edit is not merged into another note that has taken the name.
	if m.replacedByMove(ours, common) || m.replacedByMove(theirs, common) {
		return nil, declined("a move has put other text under this name since they parted")
	}
	for _, rev := range common {
		if rev.skipped() {
			return nil, declined("the text that both started from was never published, so only the machine that wrote both can merge them")
		}
		if _, here := m.body(m.rec, rev.Body); !here && m.rec.forgot(rev) {
			return nil, declined("the text that both started from was erased by ohmem forget")
		}
		if !rev.Deleted() {
			bases = append(bases, version{rev})
		}
	}
	if m.merges += len(bases); m.merges > maxMerges {
		return nil, declined("their history is too tangled")
	}
	if len(bases) > 0 {
		return m.fold(bases)
	}
	if !m.asked {
		return nil, declined("they have no common past")
	}
	return nil, nil
}

// acrossMove carries an edit to where the other side moved the note.
func (m *merger) acrossMove(gone, edited version) (*record, []byte, error) {
	var to *record
	for _, tombstone := range gone {
		next := m.movedTo(tombstone)
		if next == nil || to != nil && next != to {
			return nil, nil, declined("one side deleted the note that the other changed")
		}
		to = next
	}
	if to == m.rec || len(to.versions()) != 1 {
		return nil, nil, declined("it was moved to %s, which has a conflict of its own", to.path())
	}
	// Rule: An edit follows a move only into the note that was moved.
	if !m.cameFrom(to, m.rec) {
		return nil, nil, declined("it was moved, but what %s holds now came from elsewhere", to.path())
	}
	// A removal is captured late. If it is the move back, each name would be deleted for the other's sake.
	if _, err := m.Dir.Stat(to.path()); err != nil && to.file.exists() {
		return nil, nil, declined("it was moved to %s, which has just gone", to.path())
	}
	there, err := m.text(to, to.heads()[0])
	if err != nil {
		return nil, nil, err
	}
	body, err := m.combine(there, gone.ids(), edited)
	return to, body, err
}

// Merge is the three-way merge of notes. A refusal wraps ErrConflict.
func Merge(base, ours, theirs []byte) ([]byte, error) {
	merged, err := merge.Merge(base, ours, theirs)
	if err != nil {
		return nil, declined("%v", err)
	}
	return merged, nil
}

func declined(format string, args ...any) error {
	return refusal{ErrConflict, fmt.Sprintf(format, args...)}
}
