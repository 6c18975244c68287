package replica

import (
	"slices"

	"ohmem/sync/internal/note"
)

// nearestCommon returns, by id, the revisions that both sides descend from (or are) and that are not
// behind another such. It walks back newest first, and stops as soon as nothing nearer can be found.
func (r *Replica) nearestCommon(rec *record, ours, theirs []note.ID) []Revision {
	const (
		fromOurs = 1 << iota
		fromTheirs
		behind
	)
	marks := map[note.ID]int{}
	var queue, common []Revision
	reach := func(ids []note.ID, mark int) {
		for _, id := range ids {
			if marks[id]&mark == mark {
				continue
			}
			marks[id] |= mark
			if rev, ok := r.revision(rec, id); ok {
				at, _ := slices.BinarySearchFunc(queue, rev, newestFirst)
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
		if mark == fromOurs|fromTheirs {
			common, mark = append(common, rev), mark|behind
		}
		reach(rev.Parents, mark)
		reach(rev.Supersedes, mark)
	}
	common = slices.DeleteFunc(common, func(rev Revision) bool { return !open(rev) })
	slices.SortFunc(common, func(a, b Revision) int { return a.ID.Compare(b.ID) })
	return slices.CompactFunc(common, func(a, b Revision) bool { return a.ID == b.ID })
}

func (r *Replica) descent(rec *record) descent {
	return func(head Revision, from note.ID) bool {
		origins := []note.ID{from}
		if rec.moot() && rec.tips[0].ID == from {
			origins = rec.tips[0].bases
		}
		return slices.ContainsFunc(origins, version(r.nearestCommon(rec, []note.ID{head.ID}, origins)).has)
	}
}

// lineage returns the nearest published ancestors of a draft, and the drafts between, nearest first.
func (r *Replica) lineage(rec *record, draft Revision) (bases, between []Revision) {
	r.walk(rec, draft.Parents, func(rev Revision) bool {
		if rev.Draft() {
			between = append(between, rev)
		} else {
			bases = append(bases, rev)
		}
		return rev.Draft()
	})
	return bases, between
}

// lastTexts returns the given revisions, each tombstone replaced by what it deleted.
func (r *Replica) lastTexts(rec *record, ids []note.ID) (texts []note.ID) {
	r.walk(rec, ids, func(rev Revision) bool {
		if rev.HasBody() {
			texts = append(texts, rev.ID)
		}
		return !rev.HasBody()
	})
	return texts
}

// walk visits revisions once each, nearest first, and goes on to the parents of those that visit
// returns true for.
func (r *Replica) walk(rec *record, from []note.ID, visit func(Revision) bool) {
	seen := map[note.ID]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			if rev, ok := r.revision(rec, id); ok && visit(rev) {
				queue = append(queue, rev.Parents...)
			}
		}
	}
}
