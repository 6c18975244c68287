package replica

import (
	"slices"

	"ohmem/sync/internal/note"
)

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

// cameFrom reports whether the last text under one name was moved there from another, by however many
// moves. A tombstone does not prove it: the name that it gives may have been used again.
func (r *Replica) cameFrom(rec, from *record) bool {
	for seen := (set{}); rec != nil && rec != from && seen[rec.name] == nil; rec = r.source(rec) {
		seen[rec.name] = rec
	}
	return rec == from
}

// source returns the note that the last text under a name was moved from, or nil if it was written there.
func (r *Replica) source(rec *record) (from *record) {
	r.walk(rec, r.lastTexts(rec, version(rec.heads()).ids()), func(rev Revision) bool {
		if from == nil && rev.HasBody() && rev.Move != "" {
			from = r.record(rev.Move)
		}
		return from == nil && rev.HasBody()
	})
	return from
}

// replacedByMove reports whether a side's text is no edit of the common ancestors: since them the note
// was moved away and begun again, or another was moved over it. A merge would take the lines that left
// by the move for deleted.
func (m *merger) replacedByMove(side []note.ID, common []Revision) (replaced bool) {
	m.walk(m.rec, m.lastTexts(m.rec, side), func(rev Revision) bool {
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
