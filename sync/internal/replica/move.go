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

// recallArrivals follows the death of a mount, which may have recorded only the first half of a move.
func (r *Replica) recallArrivals() {
	for _, rec := range r.pending.sorted() {
		if rev, _ := r.revision(rec, rec.file.rev); rev.Draft() && rev.Move == "" {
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

// movedTo follows a tombstone to the note that now carries its text on, through later moves.
func (r *Replica) movedTo(tombstone Revision) *record {
	seen := set{}
	for rev := tombstone; rev.Deleted() && rev.Move != ""; {
		rec := r.records[note.NameOf(rev.Move)]
		if rec == nil || seen[rec.name] != nil || len(rec.heads()) == 0 {
			return nil
		}
		seen[rec.name] = rec
		heads := rec.heads()
		if !heads[0].Deleted() {
			return rec
		}
		// An unpublished move went on as this machine has it, whatever left that name before.
		if own := heads[len(heads)-1]; rev.Draft() && own.Draft() && own.Deleted() {
			rev = own
		} else {
			rev = heads[0]
		}
	}
	return nil
}

// origin follows a move back past the names under which no other machine has had the note.
func (r *Replica) origin(moved Revision) string {
	for _, rev := range r.history(r.record(moved.Move)) {
		switch {
		case rev.Order >= moved.Order: // the name has been used again since
		case !rev.Draft(), rev.Deleted():
			return moved.Move
		case rev.Move != "":
			return r.origin(rev)
		}
	}
	return moved.Move
}

// replacedByMove reports whether a side's text is no edit of the common ancestors: since them the note
// was moved away and begun again, or another was moved over it. A merge would take the lines that left
// by the move for deleted.
func (m *merger) replacedByMove(side []note.ID, common []Revision) (replaced bool) {
	var texts []note.ID
	for _, id := range side {
		if rev, _ := m.revision(m.rec, id); rev.HasBody() {
			texts = append(texts, id)
		}
	}
	m.walk(m.rec, texts, func(rev Revision) bool {
		since := slices.ContainsFunc(common, func(base Revision) bool { return rev.Order > base.Order && base.HasBody() }) &&
			!version(common).has(rev.ID)
		replaced = replaced || since && rev.Move != ""
		return since && rev.Kind != note.Resolution // whose maker chose with both before them
	})
	return replaced
}

// namesOf returns a note's record with those of its earlier names, and of the later ones if it has moved.
func (r *Replica) namesOf(rec *record) set {
	names := set{}
	for _, rev := range r.pedigree(rec) {
		names[note.NameOf(rev.Path)] = r.record(rev.Path)
	}
	for _, later := range r.onward(rec) {
		names[later.name] = later
	}
	return names
}

// onward returns a note's record and then those of the names that it has moved to, in order.
func (r *Replica) onward(rec *record) (names []*record) {
	for rec != nil && !slices.Contains(names, rec) {
		names = append(names, rec)
		if own, _ := r.revision(rec, rec.file.rev); own.Deleted() && own.Move != "" {
			rec = r.records[note.NameOf(own.Move)]
		}
	}
	return names
}

// lastName returns the record of the name that a note's moves have led to, be it deleted there or not.
func (r *Replica) lastName(rec *record) *record {
	names := r.onward(rec)
	return names[len(names)-1]
}

// movedHere reports whether a note that other machines have was moved to this name, unknown to them.
func (r *Replica) movedHere(rec *record) bool {
	return slices.ContainsFunc(r.namesOf(rec).sorted(), func(from *record) bool {
		return from != rec && r.pending[from.name] != nil && r.lastName(from) == rec
	})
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
