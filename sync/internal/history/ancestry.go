package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// nearestCommon returns, by id, the revisions that both sides descend from (or are) and that are not
// behind another such.
func (n *Note) nearestCommon(ours, theirs []note.ID) Version {
	common, _ := n.meet(ours, theirs, anyRevision)
	return common
}

func anyRevision(Revision) bool { return true }

// A mark says how a walk back from two sides has reached a revision.
type mark uint8

const (
	fromOurs mark = 1 << iota
	fromTheirs
	behind
)

// meet is nearestCommon among the revisions that count, and also returns its marks. It walks back newest
// first, and stops as soon as nothing nearer can be found.
func (n *Note) meet(ours, theirs []note.ID, counts func(Revision) bool) (common Version, marks map[note.ID]mark) {
	marks = map[note.ID]mark{}
	var queue []Revision
	reach := func(ids []note.ID, mark mark) {
		for _, id := range ids {
			if marks[id]&mark == mark {
				continue
			}
			marks[id] |= mark
			if rev, ok := n.Revision(id); ok {
				at, _ := slices.BinarySearchFunc(queue, rev, NewestFirst)
				queue = slices.Insert(queue, at, rev)
			}
		}
	}
	open := func(rev Revision) bool { return marks[rev.ID]&behind == 0 }
	reach(ours, fromOurs)
	reach(theirs, fromTheirs)
	for slices.ContainsFunc(queue, open) {
		rev := queue[0]
		queue = queue[1:]
		mark := marks[rev.ID]
		if mark == fromOurs|fromTheirs && counts(rev) {
			common, mark = append(common, rev), mark|behind
		}
		reach(rev.Parents, mark)
		reach(rev.Supersedes, mark)
	}
	common = slices.DeleteFunc(common, func(rev Revision) bool { return !open(rev) })
	slices.SortFunc(common, func(a, b Revision) int { return a.ID.Compare(b.ID) })
	return slices.CompactFunc(common, func(a, b Revision) bool { return a.ID == b.ID }), marks
}

// Descends reports whether head descends from a revision, or is it.
func (n *Note) Descends(head Revision, from note.ID) bool {
	origins := []note.ID{from}
	if n.Undone() && n.state.Tips[0].ID == from {
		origins = n.state.Tips[0].Bases
	}
	return slices.ContainsFunc(origins, n.nearestCommon([]note.ID{head.ID}, origins).Has)
}

// descentAmong is Descends for asking about many of one side's ancestors. It walks once for each head.
func (n *Note) descentAmong(side []note.ID) descent {
	if n.Undone() {
		return n.Descends
	}
	marks := map[note.ID]map[note.ID]mark{}
	return func(head Revision, from note.ID) bool {
		if marks[head.ID] == nil {
			_, marks[head.ID] = n.meet(side, []note.ID{head.ID}, anyRevision)
		}
		return marks[head.ID][from] != fromOurs
	}
}

// lineage returns the nearest published ancestors of a draft, and the drafts between, nearest first.
func (n *Note) lineage(draft Revision) (bases, between Version) {
	return n.lineageFrom(draft, note.ID{})
}

// lineageFrom is lineage as it will be once another draft has been published.
func (n *Note) lineageFrom(draft Revision, published note.ID) (bases, between Version) {
	n.walk(draft.Parents, func(rev Revision) bool {
		isBase := !rev.Draft() || rev.ID == published
		if isBase {
			bases = append(bases, rev)
		} else {
			between = append(between, rev)
		}
		return !isBase
	})
	return bases, between
}

// parents returns those of a revision's parents that are known.
func (n *Note) parents(rev Revision) (parents Version) {
	for _, id := range rev.Parents {
		if parent, ok := n.Revision(id); ok {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (n *Note) ancestors(rev Revision) map[note.ID]bool {
	all := map[note.ID]bool{}
	n.walk(rev.Parents, func(old Revision) bool { all[old.ID] = true; return true })
	return all
}

// lastTexts returns the given revisions, each tombstone replaced by what it deleted.
func (n *Note) lastTexts(ids []note.ID) (texts []note.ID) {
	n.walk(ids, func(rev Revision) bool {
		if rev.HasBody() {
			texts = append(texts, rev.ID)
		}
		return !rev.HasBody()
	})
	return texts
}

// walk visits revisions once each, nearest first, and goes on to the parents of those that visit
// returns true for.
func (n *Note) walk(from []note.ID, visit func(Revision) bool) {
	seen := map[note.ID]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			if rev, ok := n.Revision(id); ok && visit(rev) {
				queue = append(queue, rev.Parents...)
			}
		}
	}
}
