package replica

import (
	"iter"
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

// An Aged revision is one with text, and whether that has outlived its use.
type Aged struct {
	Revision
	Head    bool // here or in the log
	Expired bool
}

// Ages yields each note's revisions that have text, marking those that were forgotten, or superseded
// before a time. The mutex is not held while the caller works.
func (r *Replica) Ages(before time.Time) iter.Seq[[]Aged] {
	return func(yield func([]Aged) bool) {
		for _, rec := range r.allRecords() {
			var aged []Aged
			if r.locked(func() error { aged = r.ages(rec, before); return nil }) != nil || !yield(aged) {
				return
			}
		}
	}
}

func (r *Replica) allRecords() []*record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.records.sorted()
}

// ages keeps the whole past of a note in conflict, here or in the log, since any of it may be the base
// that a merge needs; and what a draft or a file started from, for the conflict that it may yet meet.
func (r *Replica) ages(rec *record, before time.Time) (aged []Aged) {
	heads := union(version(rec.heads()).ids(), version(rec.published).ids())
	inUse := union([]note.ID{rec.file.rev, rec.file.stale}, heads)
	for _, t := range rec.tips {
		inUse = union(append(inUse, t.ID), t.bases)
	}
	disputed := len(rec.versions()) > 1 || len((&record{published: rec.published}).versions()) > 1 || len(rec.siblings) > 0
	history, superseded := r.history(rec), map[note.ID]time.Time{}
	for _, child := range history {
		for _, id := range slices.Concat(child.Parents, child.Supersedes) {
			if child.Time.After(superseded[id]) {
				superseded[id] = child.Time
			}
		}
	}
	for _, rev := range history {
		if rev.HasBody() {
			old := !disputed && rev.Time.Before(before) && superseded[rev.ID].Before(before)
			aged = append(aged, Aged{rev, slices.Contains(heads, rev.ID), !slices.Contains(inUse, rev.ID) && (old || rec.forgot(rev))})
		}
	}
	return aged
}

// Collect removes from the cache the text that Ages calls expired.
func (r *Replica) Collect(before time.Time, dryRun bool) (freed Space, err error) {
	for _, rec := range r.allRecords() {
		err := r.locked(func() error {
			keep := map[note.Hash]bool{rec.file.body: true}
			for _, rev := range r.ages(rec, before) {
				keep[rev.Body] = keep[rev.Body] || !rev.Expired
			}
			if len(rec.tips) > 0 {
				keep[rec.allowed] = true
			}
			return r.dropBodies(rec, keep, dryRun, &freed)
		})
		if err != nil {
			return freed, err
		}
	}
	return freed, r.locked(r.scrub)
}

// VerifyCache checks every body in the cache against its hash, and returns how many there are and the
// revisions of those that are damaged. A damaged one is taken from its file if that still has it.
func (r *Replica) VerifyCache() (count int, damaged []note.Revision, err error) {
	for _, rec := range r.allRecords() {
		err := r.locked(func() error {
			var bad []note.Hash
			r.each(cache.Bodies, rec.key(nil), func(key string, body []byte) {
				if hash := note.Hash([]byte(key[len(rec.id):])); note.Sum(body) != hash {
					bad = append(bad, hash)
				}
				count++
			})
			if _, ok := r.body(rec, rec.file.body); !ok && !rec.file.notice {
				bad = append(bad, rec.file.body)
			}
			for _, hash := range slices.Compact(bad) {
				rev, _ := r.findRevision(rec, func(rev Revision) bool { return rev.Body == hash })
				damaged = append(damaged, rev.Revision)
				r.put(cache.Bodies, rec.key(hash[:]), nil)
				if body, _, err := r.Dir.Read(rec.path(), note.MaxSize); err == nil && note.Sum(body) == hash {
					r.putBody(rec, hash, body)
				}
			}
			return r.room()
		})
		if err != nil {
			return count, damaged, err
		}
	}
	return count, damaged, r.locked(r.flush)
}
