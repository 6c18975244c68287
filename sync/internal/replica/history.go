package replica

import (
	"cmp"
	"slices"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

// key returns the cache's key for something of this note's. Bodies are kept per note, so that erasing
// one note's text needs no count of who else uses it.
func (rec *record) key(suffix []byte) string { return string(rec.id[:]) + string(suffix) }

func (r *Replica) revision(rec *record, id note.ID) (rev Revision, ok bool) {
	if id.IsZero() {
		return rev, false
	}
	for _, t := range rec.tips {
		if t.ID == id {
			return t.Revision, true
		}
	}
	for _, h := range rec.published {
		if h.ID == id {
			return h, true
		}
	}
	data, ok := r.get(cache.Revisions, rec.key(id[:]))
	return rev, ok && r.check(decode(data, &rev))
}

func (r *Replica) putRevision(rec *record, rev Revision) {
	r.put(cache.Revisions, rec.key(rev.ID[:]), encode(&rev))
	for i := range rec.tips {
		if rec.tips[i].ID == rev.ID {
			rec.tips[i].Revision = rev
		}
	}
}

// history returns a note's revisions and purges, newest first.
func (r *Replica) history(rec *record) []Revision {
	var history []Revision
	r.eachRevision(rec.key(nil), func(rev Revision) { history = append(history, rev) })
	slices.SortFunc(history, newestFirst)
	return history
}

func (r *Replica) eachRevision(prefix string, visit func(Revision)) {
	r.each(cache.Revisions, prefix, func(_ string, value []byte) {
		var rev Revision
		if r.check(decode(value, &rev)) && !rev.skipped() && (!rev.adopted || !rev.Draft()) {
			visit(rev)
		}
	})
}

func newestFirst(a, b Revision) int { return cmp.Compare(b.Order, a.Order) }

// body returns text by its hash. Text that does not match is as good as missing, and is fetched or
// captured again.
func (r *Replica) body(rec *record, hash note.Hash) ([]byte, bool) {
	if hash.IsZero() {
		return nil, true
	}
	body, ok := r.get(cache.Bodies, rec.key(hash[:]))
	return body, ok && note.Sum(body) == hash
}

func (r *Replica) putBody(rec *record, hash note.Hash, body []byte) {
	r.put(cache.Bodies, rec.key(hash[:]), append([]byte{}, body...))
}

// text returns a revision's body, or Missing.
func (r *Replica) text(rec *record, rev Revision) ([]byte, error) {
	if body, ok := r.body(rec, rev.Body); ok {
		return body, nil
	}
	return nil, Missing{rev}
}

// uncommitted reports whether the text of a note's file has yet to reach the cache.
func (r *Replica) uncommitted(rec *record) bool {
	return r.writes[slot{cache.Bodies, rec.key(rec.file.body[:])}] != nil
}
