package replica

import (
	"fmt"
	"slices"

	"ohmem/sync/internal/note"
)

// A step makes one file show a revision. A sibling with no from is new, and one with no to goes.
type step struct {
	from    baseline
	to      Revision
	sibling bool
}

// descent reports whether head descends from the revision that a file was at.
type descent func(head Revision, from note.ID) bool

// plan says what must change for the files to be what the versions call for. It is pure.
func plan(versions []version, file baseline, siblings []baseline, descends descent) []step {
	if len(versions) == 0 {
		return nil
	}
	own := ownVersion(versions, file, descends)
	var steps []step
	if s, needed := stepTo(versions[own], file, false); needed {
		steps = append(steps, s)
	}
	others, free := slices.Delete(slices.Clone(versions), own, own+1), slices.Clone(siblings)
	// A sibling keeps its name for as long as it can be said to be the same side.
	for _, fits := range []func(version, baseline) bool{
		func(v version, b baseline) bool { return v.has(b.rev) },
		func(v version, b baseline) bool { return !b.edited && v.descendsFrom(b.rev, descends) },
		func(_ version, b baseline) bool { return !b.edited },
	} {
		others = slices.DeleteFunc(others, func(v version) bool {
			i := slices.IndexFunc(free, func(b baseline) bool { return fits(v, b) })
			if i < 0 {
				return false
			}
			if s, needed := stepTo(v, free[i], true); needed {
				steps = append(steps, s)
			}
			free = slices.Delete(free, i, i+1)
			return true
		})
	}
	for _, v := range others {
		steps = append(steps, step{to: v[0], sibling: true})
	}
	for _, b := range free {
		steps = append(steps, step{from: b, sibling: true})
	}
	return steps
}

// ownVersion chooses what goes under the note's own name: the baseline if that is still a head, else a
// head descending from it, else any. Ties go to the non-deleted, to a draft, and then to log order,
// never to time.
func ownVersion(versions []version, file baseline, descends descent) int {
	best, bestRank := 0, -1
	for i, v := range versions {
		rank := 0
		switch {
		// Rule: Each machine keeps its own version under the name of the note.
		case v.has(file.rev), len(versions) == 1:
			return i
		// Rule: Each machine keeps its own version under the name of the note.
		case !file.rev.IsZero() && v.descendsFrom(file.rev, descends):
			rank = 4
		}
		// Rule: A tie goes to the version that is not deleted.
		if !v[0].Deleted() {
			rank += 2
		}
		if slices.ContainsFunc(v, Revision.Draft) { // a command has just made it here
			rank++
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

func (v version) descendsFrom(id note.ID, descends descent) bool {
	return slices.ContainsFunc(v, func(h Revision) bool { return descends(h, id) })
}

func stepTo(v version, from baseline, sibling bool) (step, bool) {
	i := slices.IndexFunc(v, func(h Revision) bool { return h.ID == from.rev })
	s := step{from, v[max(i, 0)], sibling}
	if last := v[len(v)-1]; i < 0 && !sibling && last.Draft() { // the file follows what was made here
		s.to = last
	}
	return s, i < 0 || s.baseline().body != from.body
}

// baseline returns what the file's baseline will be after the step, but for its Stat.
func (s step) baseline() baseline {
	b := baseline{path: s.from.path, rev: s.to.ID, body: s.to.Body}
	if s.sibling && !s.to.ID.IsZero() && s.to.Deleted() {
		b.body, b.notice = note.Sum(notice(s.to)), true
	}
	return b
}

// notice is the text of the sibling that stands for a deletion or a move.
func notice(tombstone Revision) []byte {
	what, more := "deleted", ""
	if tombstone.Move != "" {
		what = fmt.Sprintf("moved to %q", tombstone.Move)
		more = "- To carry the changes to the new name, run `ohmem resolve NOTE --merge`.\n"
	}
	return fmt.Appendf(nil, `This note was %s on %q while it was being changed elsewhere.

%s- To keep the note, remove this file.
- To delete the note, move this file over it.
`, what, tombstone.Machine, more)
}
