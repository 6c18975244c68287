package replica

import (
	"io/fs"
	"path"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// Purges returns the revisions that would erase the past of a note under all its names. With
// published, it is an error if the store's newest text of any is not this machine's, as it would stay.
func (l Link) Purges(path, program string, published bool) (purges []note.Revision, err error) {
	err = l.locked(func() error {
		rec, err := l.known(path)
		if err != nil {
			return err
		}
		for _, n := range rec.Names() {
			if published && n.Published() && n.Pending() {
				return hint.With(history.Refuse(fs.ErrInvalid, "%s has a change that is not published, so its old text is still the newest in the store", n.Path()),
					"ohmem status says whether it is held; once it has synced, run ohmem forget again")
			}
			purges = append(purges, note.Revision{
				ID: l.NewID(), Path: n.Path(), Kind: note.Purge, Machine: l.parts.Machine, Program: program, Time: l.Now(),
			})
		}
		return nil
	})
	return purges, err
}

// PlanPurge returns which of a note's objects in the store a purge removes, which is all but the heads',
// and the entries that publish it: none if the store has never heard of the note. An upload that is not in
// the log may belong to a push that is about to lose its race, so an entry names it, and nobody who has
// seen that entry publishes the draft under that id.
func (l Link) PlanPurge(purge note.Revision, objects []store.Object) (entries []ledger.Entry, doomed []store.Object, err error) {
	var orphans []note.ID
	var known bool
	err = l.locked(func() error {
		rec := l.ledger.Record(purge.Path)
		known = rec.Published() || len(objects) > 0
		for _, o := range objects {
			var id note.ID
			named := id.UnmarshalText([]byte(strings.TrimSuffix(path.Base(string(o.Key)), ".md"))) == nil && !id.IsZero()
			if rev, _ := rec.Revision(id); named && rev.Draft() {
				orphans = append(orphans, id)
			}
			if !named || !history.Version(rec.State().Published).Has(id) {
				doomed = append(doomed, o)
			}
		}
		return nil
	})
	if err != nil || !known {
		return nil, nil, err
	}
	var purges []note.Revision
	for len(purges) == 0 || len(orphans) > 0 {
		if len(purges) > 0 {
			purge.ID = l.NewID()
		}
		n := min(len(orphans), note.MaxLinks)
		purge.Supersedes, orphans = orphans[:n], orphans[n:]
		purges = append(purges, purge)
	}
	entries, err = entriesOf(purges)
	return entries, doomed, err
}

// PurgeHere obeys purges that will not be published, for notes that never were.
func (l Link) PurgeHere(purges []note.Revision) error {
	return l.update(func() error {
		for _, purge := range purges {
			rec := l.ledger.Record(purge.Path)
			if err := l.ledger.Update(rec, func(e ledger.Editor) { e.PurgeHere(purge) }); err != nil {
				return err
			}
			l.ledger.SetDue(rec, true)
		}
		return nil
	})
}
