package replica

import (
	"path"
	"slices"

	"ohmem/sync/internal/note"
)

// An arrival is text that has just been captured. A note with the same text that then turns out to be
// gone was moved there, whether by rename, by copy and remove, or while nobody was watching.
type arrival struct {
	rec *record
	rev note.ID
}

func (r *Replica) noteArrival(rec *record, found sighting) {
	if found.exists() && !found.notice {
		r.arrivals[found.body] = append(r.arrivals[found.body], arrival{rec, found.rev})
	}
}

// destination returns where a note that is gone was moved to, if anywhere, and tells that revision
// where it came from.
func (r *Replica) destination(gone *record) string {
	candidates := r.arrivals[gone.file.body]
	there := func(a arrival) bool {
		if a.rec == gone || !a.rec.file.exists() {
			return false
		}
		_, err := r.Dir.Stat(a.rec.file.path)
		return err == nil
	}
	i := slices.IndexFunc(candidates, func(a arrival) bool {
		return path.Base(a.rec.file.path) == path.Base(gone.file.path) && there(a)
	})
	if i < 0 {
		i = slices.IndexFunc(candidates, there)
	}
	if i < 0 {
		return ""
	}
	to := candidates[i]
	r.arrivals[gone.file.body] = slices.Delete(candidates, i, i+1)
	if rev, ok := r.revision(to.rec, to.rev); ok && rev.Draft() {
		rev.Move = gone.file.path
		r.putRevision(to.rec, rev)
		r.changed(to.rec)
	}
	return to.rec.file.path
}

// movedTo follows a tombstone to the note that now carries its text on, through later moves.
func (r *Replica) movedTo(tombstone Revision) *record {
	seen := set{}
	for rev := tombstone; rev.Deleted() && rev.Move != ""; {
		rec := r.records[note.NameOf(rev.Move)]
		if rec == nil || seen[rec.name] != nil || len(rec.heads()) == 0 {
			return nil
		}
		seen[rec.name] = rec
		if rev = rec.heads()[0]; !rev.Deleted() {
			return rec
		}
	}
	return nil
}

// pedigree returns the history of a note, and of each earlier name up to its move, newest first.
func (r *Replica) pedigree(rec *record) []Revision {
	all, seen := r.history(rec), set{rec.name: rec}
	for i := 0; i < len(all); i++ {
		from := r.records[note.NameOf(all[i].Move)]
		if from == nil || all[i].Deleted() || seen[from.name] != nil {
			continue
		}
		seen[from.name] = from
		earlier := r.history(from)
		left := slices.IndexFunc(earlier, func(rev Revision) bool { return rev.Deleted() && rev.Move != "" })
		all = append(all, earlier[max(left, 0):]...)
	}
	slices.SortFunc(all, newestFirst)
	return all
}
