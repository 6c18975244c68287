package history

import (
	"fmt"
	"slices"

	"ohmem/sync/internal/note"
)

// A Step makes one file show a revision. A sibling with no From is new, and one with no To goes.
type Step struct {
	From    Baseline
	To      Revision
	Sibling bool
}

// descent reports whether head descends from the revision that a file was at.
type descent func(head Revision, from note.ID) bool

// Plan says what must change for the note's files to be what its heads call for.
func (n *Note) Plan() []Step { return plan(n.Versions(), n.state.File, n.state.Siblings, n.Descends) }

// Shown reports whether the plan is empty. That needs no ancestry: a file that has to be traced to its
// version is out of date whichever that is.
func (n *Note) Shown() bool {
	if heads, file := n.Heads(), &n.state.File; len(heads) == 1 && len(n.state.Siblings) == 0 { // as nearly every note is
		return heads[0].ID == file.Rev && heads[0].Body == file.Body
	}
	return len(plan(n.Versions(), n.state.File, n.state.Siblings, func(Revision, note.ID) bool { return false })) == 0
}

func plan(versions []Version, file Baseline, siblings []Baseline, descends descent) []Step {
	if len(versions) == 0 {
		return nil
	}
	own := ownVersion(versions, file, descends)
	var steps []Step
	if s, needed := stepTo(versions[own], file, false); needed {
		steps = append(steps, s)
	}
	others, free := slices.Delete(slices.Clone(versions), own, own+1), slices.Clone(siblings)
	// A sibling keeps its name for as long as it can be said to be the same side.
	for _, fits := range []func(Version, Baseline) bool{
		func(v Version, b Baseline) bool { return v.Has(b.Rev) },
		func(v Version, b Baseline) bool { return !b.Edited && v.Body() == b.Body },
		func(v Version, b Baseline) bool { return !b.Edited && v.descendsFrom(b.Rev, descends) },
		func(_ Version, b Baseline) bool { return !b.Edited },
	} {
		others = slices.DeleteFunc(others, func(v Version) bool {
			i := slices.IndexFunc(free, func(b Baseline) bool { return fits(v, b) })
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
		steps = append(steps, Step{To: v[0], Sibling: true})
	}
	for _, b := range free {
		steps = append(steps, Step{From: b, Sibling: true})
	}
	return steps
}

// ownVersion chooses what goes under the note's own name: the baseline if that is still a head, else a
// head descending from it, else any. Ties go to the non-deleted, to a draft, to what was made here, and
// then to log order, never to time.
func ownVersion(versions []Version, file Baseline, descends descent) int {
	best, bestRank := 0, -1
	for i, v := range versions {
		rank := 0
		switch {
		// Rule: Each machine keeps its own version under the name of the note.
		case v.Has(file.Rev), len(versions) == 1:
			return i
		// Rule: Each machine keeps its own version under the name of the note.
		case !file.Rev.IsZero() && v.descendsFrom(file.Rev, descends):
			rank = 8
		}
		// Rule: A tie goes to the version that is not deleted.
		if !v[0].Deleted() {
			rank += 4
		}
		if slices.ContainsFunc(v, Revision.Draft) { // a command has just made it here
			rank += 2
		}
		if slices.ContainsFunc(v, func(h Revision) bool { return h.Local }) { // a new directory has no baselines
			rank++
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

func (v Version) descendsFrom(id note.ID, descends descent) bool {
	return slices.ContainsFunc(v, func(h Revision) bool { return descends(h, id) })
}

func stepTo(v Version, from Baseline, sibling bool) (Step, bool) {
	i := slices.IndexFunc(v, func(h Revision) bool { return h.ID == from.Rev })
	s := Step{from, v[max(i, 0)], sibling}
	if last := v[len(v)-1]; i < 0 && !sibling && last.Draft() { // the file follows what was made here
		s.To = last
	}
	return s, i < 0 || s.Baseline().Body != from.Body
}

// Baseline returns what the file's baseline will be after the step, but for its Stat.
func (s Step) Baseline() Baseline {
	b := Baseline{Path: s.From.Path, Rev: s.To.ID, Body: s.To.Body}
	if s.Sibling && !s.To.ID.IsZero() && s.To.Deleted() {
		b.Body, b.Notice = note.Sum(Notice(s.To)), true
	}
	return b
}

// Writes reports whether a step changes a file, and not only what its baseline calls it. A sibling that
// the user has edited is left to them.
func (s Step) Writes() bool { return !s.From.Edited && s.Baseline().Body != s.From.Body }

// Notice is the text of the sibling that stands for a deletion or a move.
func Notice(tombstone Revision) []byte {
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

// Feasible leaves out of a plan the steps whose text is not here, so that a version made here never waits
// for the network to be shown. Until all is here no sibling goes, as its lines may be in what is missing.
func (n *Note) Feasible(steps []Step) (ready []Step, missing Missing) {
	for _, s := range steps {
		if _, here := n.Body(s.To.Body); here {
			ready = append(ready, s)
		} else {
			missing = append(missing, s.To)
		}
	}
	if missing == nil {
		return ready, nil
	}
	// Meanwhile the file shows this machine's last word. A command may have undone what it holds, or a
	// crash emptied it.
	last := n.Own()
	if n.Undone() {
		last = n.state.Tips[0].Revision
	}
	_, here := n.Body(last.Body)
	if here && !last.ID.IsZero() && last.Body != n.state.File.Body && !slices.ContainsFunc(ready, func(s Step) bool { return !s.Sibling }) {
		ready = append(ready, Step{From: n.state.File, To: last})
	}
	return n.sparingSiblings(ready), missing
}

// sparingSiblings gives a file of its own to each version that would take the place of an unrelated sibling.
func (n *Note) sparingSiblings(steps []Step) (sparing []Step) {
	for _, s := range steps {
		switch {
		case !s.Sibling, !s.From.Exists(), s.To.Body == s.From.Body, n.Descends(s.To, s.From.Rev):
			sparing = append(sparing, s)
		case !s.To.ID.IsZero():
			sparing = append(sparing, Step{To: s.To, Sibling: true})
		}
	}
	return sparing
}
