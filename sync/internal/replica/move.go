package replica

import (
	"path"
	"slices"
	"strings"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
)

// An arrival is text that has just been captured. A note with the same text that then turns out to be
// gone was moved there, whether by rename, by copy and remove, or while nobody was watching.
type arrival struct {
	rec *record
	rev note.ID
}

func (r *Replica) noteArrival(rec *record, found baseline) {
	if found.exists() && !found.notice {
		r.arrivals[found.body] = append(r.arrivals[found.body], arrival{rec, found.rev})
	}
}

// recallArrivals follows the death of a mount, which may have recorded only the first half of a rename.
// Two baselines then have one inode. Equal text is not enough, since a draft may be of any age.
func (r *Replica) recallArrivals() {
	names := map[uint64]int{}
	for _, rec := range r.records {
		names[rec.file.stat.Inode]++
	}
	for _, rec := range r.pending.sorted() {
		if names[rec.file.stat.Inode] > 1 {
			r.noteArrival(rec, rec.file)
		}
	}
}

// possibleDestinations returns the notes that have the text of one that is missing. If it stays away it
// moved there, which only a draft can record.
func (r *Replica) possibleDestinations() set {
	missing := map[note.Hash]bool{}
	for file := range r.settler.Missing() {
		if rec, b := r.baselineAt(file); rec != nil && b == &rec.file {
			missing[b.body] = true
		}
	}
	notes := set{}
	for body := range missing {
		for _, a := range r.arrivals[body] {
			notes[a.rec.name] = a.rec
		}
	}
	return notes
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

// wentAlong reports whether a sibling that is gone now lies where its note was moved, which settles nothing.
func (r *Replica) wentAlong(siblings []baseline, to string) bool {
	if to == "" {
		return false
	}
	folder, _ := path.Split(to)
	entries, err := r.Dir.List(strings.TrimSuffix(folder, "/"))
	return err != nil || slices.ContainsFunc(entries, func(e disk.Entry) bool {
		if !note.IsSibling(e.Name) || r.owners[folder+e.Name] != nil {
			return false
		}
		body, _, err := r.Dir.Read(folder+e.Name, note.MaxSize)
		return err != nil || slices.ContainsFunc(siblings, func(b baseline) bool { return b.edited || b.body == note.Sum(body) })
	})
}

// followed reports whether the siblings that are gone were renamed to lie beside their note, after its
// move was recorded. That settles nothing either.
func (r *Replica) followed(rec *record, siblings []baseline) bool {
	gone, _ := r.revision(rec, rec.file.rev)
	if !gone.Deleted() || gone.Move == "" || len(siblings) == 0 {
		return false
	}
	return !slices.ContainsFunc(siblings, func(b baseline) bool {
		stat, err := r.Dir.Stat(note.Sibling(gone.Move, 1))
		return err != nil || stat.Inode != b.stat.Inode
	})
}
