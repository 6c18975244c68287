package replica

import (
	"errors"
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

const (
	retryFetch = time.Minute
	absenceKey = "absent/" // and a revision's id
)

// An absence is why the store could not give a body. The cause is stored, so that the note is still
// held for a command that makes no request.
type absence struct {
	cause string
	at    time.Time
}

func (r *Replica) loadAbsences() {
	r.each(cache.Meta, absenceKey, func(key string, cause []byte) {
		var id note.ID
		if r.check(id.UnmarshalText([]byte(key[len(absenceKey):]))) {
			r.unavailable[id] = absence{cause: string(cause)}
		}
	})
}

// Body returns the text of a revision, unless it is not here or has been forgotten.
func (r *Replica) Body(of note.Revision) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := r.record(of.Path)
	if rev, ok := r.revision(rec, of.ID); !ok || rec.forgot(rev) {
		return nil, false
	}
	return r.body(rec, of.Body)
}

// Wanted returns the revisions to fetch: heads whose text is not here, and then the bases of conflicts,
// so that they can be merged offline. Supplying those may reveal more.
func (r *Replica) Wanted() (wanted []note.Revision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	want := func(candidates ...Revision) {
		if i := slices.IndexFunc(candidates, r.fetchable); i >= 0 {
			wanted = append(wanted, candidates[i].Revision)
		}
	}
	for _, rec := range r.behind.sorted() {
		for _, v := range rec.versions() {
			if _, ok := r.body(rec, v.body()); !ok {
				want(v...)
			}
		}
	}
	if len(wanted) > 0 {
		return wanted
	}
	for _, rec := range r.conflicts.sorted() {
		if !rec.primed {
			var missing Missing
			_, err := r.mergeAll(rec, rec.versions(), true)
			rec.primed = !errors.As(err, &missing) || !slices.ContainsFunc(missing, r.fetchable)
			want(missing...)
		}
	}
	return wanted
}

// fetchable reports whether it is worth asking the store for a revision's text now.
func (r *Replica) fetchable(rev Revision) bool {
	a, absent := r.unavailable[rev.ID]
	return (!absent || r.Now().Sub(a.at).Abs() >= retryFetch) && !rev.Draft() && !r.record(rev.Path).forgot(rev)
}

// expected reports whether the store has a revision's text, for all that is known.
func (r *Replica) expected(rev Revision) bool {
	_, absent := r.unavailable[rev.ID]
	return !absent && r.fetchable(rev)
}

// Supply gives the text of a revision, which the caller has checked against its hash.
func (r *Replica) Supply(rev note.Revision, body []byte) error {
	return r.locked(func() error {
		rec := r.record(rev.Path)
		if known, _ := r.revision(rec, rev.ID); rec.forgot(known) {
			return nil
		}
		err := r.room()
		if err == nil {
			r.putBody(rec, rev.Body, body)
			if _, absent := r.unavailable[rev.ID]; absent {
				delete(r.unavailable, rev.ID)
				r.put(cache.Meta, absenceKey+rev.ID.String(), nil)
			}
			rec.blocked = nil
		}
		return err
	})
}

// Unavailable says that the store lacks the text of a revision, or has it damaged.
func (r *Replica) Unavailable(rev note.Revision, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unavailable[rev.ID].cause != cause.Error() && r.room() == nil {
		r.put(cache.Meta, absenceKey+rev.ID.String(), []byte(cause.Error()))
	}
	r.unavailable[rev.ID] = absence{cause.Error(), r.Now()}
	rec := r.record(rev.Path)
	if rec.blocked = nil; version(rec.heads()).has(rev.ID) {
		rec.blocked = &obstacle{Held: held(rec.path(), MissingBody, cause.Error())}
	}
}

// TryAgain makes Wanted ask for unavailable text without waiting.
func (r *Replica) TryAgain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, a := range r.unavailable {
		r.unavailable[id] = absence{cause: a.cause}
	}
}
