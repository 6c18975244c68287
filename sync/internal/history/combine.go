package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// inPlace merges two texts under the note's own name. A refusal is for what they hold, so it is remembered.
func (m *merger) inPlace(a, b part) (body []byte, err error) {
	pair := [2]note.ID{a.id, b.id}
	slices.SortFunc(pair[:], note.ID.Compare)
	switch err = cmp.Or(m.found[pair], m.Clashes[pair]); {
	case err != nil:
	case !a.Merges() && !b.Merges() && mergedApart(a.Heads(), b.Heads()):
		err = Decline("two machines merged the same edits differently, as different versions of ohmem may")
	default:
		body, err = m.combine(a, b)
	}
	if errors.Is(err, ErrConflict) {
		m.found[pair] = err
	}
	return body, err
}

// mergedApart reports whether two versions are automatic merges of the same two revisions. Each of their
// makers would take its own text for the base and yield the other's, so the two could swap for ever.
func mergedApart(a, b Version) bool {
	return slices.ContainsFunc(a, func(one Revision) bool {
		return len(one.Parents) == 2 && one.ID == MergeID(one.Parents, one.Body) &&
			slices.ContainsFunc(b, func(other Revision) bool { return other.ID == MergeID(one.Parents, other.Body) })
	})
}

// acrossMove carries an edit to where the other side moved the note.
func (m *merger) acrossMove(moved, edited part) (to *Note, body []byte, err error) {
	if edited.gone != nil {
		return nil, nil, whyGone(slices.Concat(moved.gone, edited.gone))
	}
	if to, err = m.destination(moved.gone); err != nil {
		return nil, nil, err
	}
	common, _ := m.searchFor(moved, edited).common(moved.gone.IDs(), edited.Heads().IDs())
	if !slices.ContainsFunc(common, Revision.HasBody) {
		return nil, nil, Decline("the note that was moved to %s is a different note", to.Path())
	}
	if !moved.Merges() {
		if moved.Body, err = to.Text(to.Heads()[0]); err != nil {
			return nil, nil, err
		}
	}
	body, err = m.combine(moved, edited)
	return to, body, err
}

// whyGone says why an edit has nowhere to go.
func whyGone(tombstones Version) error {
	if slices.ContainsFunc(tombstones, func(rev Revision) bool { return !rev.MovedAway() }) || len(tombstones) == 1 {
		return Decline("one side deleted the note that the other changed")
	}
	return Decline("the note was moved to more than one name")
}

// destination returns the note that some tombstones moved this one to, if an edit can follow it there.
func (m *merger) destination(gone Version) (to *Note, err error) {
	for _, tombstone := range gone {
		next := m.MovedTo(tombstone)
		if next == nil || to != nil && next != to {
			return nil, whyGone(gone)
		}
		to = next
	}
	if to == m.Note || to.InConflict() {
		return nil, Decline("it was moved to %s, which has a conflict of its own", to.Path())
	}
	// Rule: An edit follows a move only into the note that was moved.
	if !to.cameFrom(m.Note) {
		return nil, Decline("it was moved to %s, but a different note has that name now", to.Path())
	}
	if m.JustGone(to) {
		return nil, Decline("it was moved to %s, which has just been deleted or moved", to.Path())
	}
	return to, nil
}

// combine merges the texts of two parts. Over a stand-in for their base, a line that one of them put back
// looks as if the other had deleted it, so nothing is then removed unasked.
func (m *merger) combine(a, b part) ([]byte, error) {
	strength := merge.Strict
	if m.Asked {
		strength = merge.Loose
	}
	merged, err := m.searchFor(a, b).bestMerge(strength, text{body: a.Body, of: a.Heads().IDs()}, text{body: b.Body, of: b.Heads().IDs()})
	switch {
	case err != nil:
		return nil, err
	case len(merged.body) > note.MaxSize:
		return nil, Decline("the result would be over the limit of 1 MiB for a note")
	case !m.Asked && merged.standIn && (lacksLines(merged.body, a.Body) || lacksLines(merged.body, b.Body)):
		return nil, Decline("the text that both started from was never published, and a line would be removed")
	}
	return merged.body, nil
}

func lacksLines(body, of []byte) bool { return len(lines.Of(of).Without(lines.Of(body))) > 0 }

// MergeText is the three-way merge of notes, in which an empty text yields to a changed one. A refusal wraps ErrConflict.
func MergeText(strength merge.Strength, base, ours, theirs []byte) ([]byte, error) {
	if written, ok := onlyWritten(ours, theirs); ok && !bytes.Equal(written, base) {
		return written, nil
	}
	merged, err := strength.Merge(base, ours, theirs)
	if err != nil {
		return nil, Decline("%v", err)
	}
	return merged, nil
}

// onlyWritten returns the text that is not empty, if the other is.
func onlyWritten(ours, theirs []byte) ([]byte, bool) {
	if isEmpty(ours) {
		return theirs, !isEmpty(theirs)
	}
	return ours, isEmpty(theirs)
}

// isEmpty reports whether a text has nothing but white space and a byte order mark, in whatever encoding.
func isEmpty(body []byte) bool {
	plainlyWritten := slices.ContainsFunc(body, func(b byte) bool { return 'a' <= b && b <= 'z' })
	return !plainlyWritten && len(lines.Of(body)) == 0
}

// Decline says why versions cannot be merged.
func Decline(format string, args ...any) error { return Refuse(ErrConflict, format, args...) }
