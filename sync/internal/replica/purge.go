package replica

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ohmem/cache"
	"ohmem/sync/hint"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A Space is an amount of stored text.
type Space struct {
	Count int
	Bytes int64
}

// Add counts one more thing.
func (s *Space) Add(size int64) { s.Count, s.Bytes = s.Count+1, s.Bytes+size }

// Freed is what has been, or would be, removed from this machine.
type Freed struct{ Cache, Backups Space }

// Purges returns the revisions that would erase the past of a note under all its names. With
// published, it is an error if the store's newest text of any is not this machine's, as it would stay.
func (r *Replica) Purges(path, program string, published bool) (purges []Outgoing, err error) {
	err = r.locked(func() error {
		rec, err := r.known(path)
		if err != nil {
			return err
		}
		for _, rec := range r.namesOf(rec).sorted() {
			if published && len(rec.published) > 0 && r.pending[rec.name] != nil {
				return hint.With(refuse(fs.ErrInvalid, "%s has a change that is not published, so its old text is still the newest in the store", rec.path()),
					"ohmem status says whether it is held; once it has synced, run ohmem forget again")
			}
			purges = append(purges, Outgoing{Revision: note.Revision{
				ID: r.NewID(), Path: rec.path(), Kind: note.Purge, Machine: r.Machine, Program: program, Time: r.Now(),
			}})
		}
		return nil
	})
	return purges, err
}

// Aim returns which of a note's objects in the store a purge removes, which is all but the heads', and
// the entries that publish it: none if the store has never heard of the note. An upload that is not in
// the log may belong to a push that is about to lose its race, so an entry names it, and nobody who has
// seen that entry publishes the draft under that id.
func (r *Replica) Aim(purge note.Revision, objects []store.Object) (entries []Outgoing, doomed []store.Object, err error) {
	err = r.locked(func() error {
		rec := r.record(purge.Path)
		var orphans []note.ID
		for _, o := range objects {
			var id note.ID
			named := id.UnmarshalText([]byte(strings.TrimSuffix(path.Base(string(o.Key)), ".md"))) == nil && !id.IsZero()
			if rev, _ := r.revision(rec, id); named && rev.Draft() {
				orphans = append(orphans, id)
			}
			if !named || !version(rec.published).has(id) {
				doomed = append(doomed, o)
			}
		}
		for more := len(rec.published)+len(objects) > 0; more; more = len(orphans) > 0 {
			n := min(len(orphans), note.MaxLinks)
			if purge.Supersedes, orphans = orphans[:n], orphans[n:]; len(entries) > 0 {
				purge.ID = r.NewID()
			}
			entry, err := manifest.NewEntry(purge)
			if err != nil {
				return err
			}
			entries = append(entries, Outgoing{purge, entry})
		}
		return nil
	})
	return entries, doomed, err
}

// PurgeHere obeys purges that will not be published, for notes that never were.
func (r *Replica) PurgeHere(purges []Outgoing) error {
	return r.update(func() error {
		for _, p := range purges {
			rec := r.record(p.Path)
			r.putRevision(rec, Revision{Revision: p.Revision, Order: r.nextOrder(), Local: true})
			rec.forgetPast(r.nextOrder())
			r.changed(rec)
			r.due[rec.name] = rec
		}
		return nil
	})
}

// Erased returns what purges have removed from this machine since the last call.
func (r *Replica) Erased() (erased Freed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	erased, r.erased = r.erased, Freed{}
	return erased
}

// obeyPurge forgets every revision that is not a head. The uploads that the purge names are being deleted,
// so a draft among them gets a successor, and a merge that is yet to be made here finds its id taken.
func (r *Replica) obeyPurge(rec *record, orphans []note.ID) {
	for _, id := range orphans {
		if _, known := r.revision(rec, id); !known {
			r.putRevision(rec, Revision{Revision: note.Revision{ID: id}})
		}
	}
	for _, t := range slices.Clone(rec.tips) {
		if slices.Contains(orphans, t.ID) {
			r.reissue(rec, t.Revision)
		}
	}
	rec.forgetPast(r.nextOrder())
}

func (rec *record) forgetPast(now uint64) {
	rec.purge = purge{now, union(version(rec.heads()).ids(), version(rec.published).ids()), true}
}

// eraseForgotten removes forgotten text from the cache and the backups, once no file shows it.
func (r *Replica) eraseForgotten(rec *record) error {
	unrelated := func(Revision, note.ID) bool { return false }
	if !rec.purge.pending || len(rec.intents) > 0 || len(plan(rec.versions(), rec.file, rec.siblings, unrelated)) > 0 {
		return nil
	}
	bodies, revisions := map[note.Hash]bool{}, map[note.ID]bool{}
	history := r.history(rec)
	for _, rev := range history {
		if !rec.forgot(rev) {
			bodies[rev.Body], revisions[rev.ID] = true, true
		}
	}
	if err := r.dropBodies(rec, bodies, false, &r.erased.Cache); err != nil {
		return err
	}
	copies, err := r.Backups.Of(rec.name)
	for _, c := range copies {
		if !revisions[c.Revision] {
			r.erased.Backups.Add(c.Size)
			err = errors.Join(err, r.Backups.Remove(c))
		}
	}
	if last := slices.IndexFunc(history, func(rev Revision) bool { return rev.Kind == note.Purge }); last >= 0 && r.Purged != nil {
		err = errors.Join(err, r.Purged(history[last].Revision))
	}
	rec.purge.pending = err != nil
	r.changed(rec)
	return err
}

// dropBodies removes all of a note's text from the cache but what is to be kept.
func (r *Replica) dropBodies(rec *record, keep map[note.Hash]bool, dryRun bool, freed *Space) error {
	var keys []string
	r.each(cache.Bodies, rec.key(nil), func(key string, body []byte) {
		if !keep[note.Hash([]byte(key[len(rec.id):]))] {
			keys = append(keys, key)
			freed.Add(int64(len(body)))
		}
	})
	for _, key := range keys {
		if dryRun {
			break
		}
		if err := r.room(); err != nil {
			return err
		}
		r.meta.Scrub = true
		r.put(cache.Bodies, key, nil)
	}
	return nil
}

// scrub has the cache rewrite its files once text has been removed from it.
func (r *Replica) scrub() error {
	if !r.meta.Scrub {
		return nil
	}
	if err := r.flush(); err != nil {
		return err
	}
	if err := r.Cache.Scrub(); err != nil {
		return err
	}
	r.meta.Scrub = false
	r.grow(writeCost)
	return r.flush()
}
