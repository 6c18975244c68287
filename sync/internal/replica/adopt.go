package replica

import (
	"slices"

	"ohmem/sync/internal/note"
)

// adopt gives a past to files that were found without a baseline. A draft without parents that equals
// a known revision of its note is that revision, not a rival to everything since.
func (r *Replica) adopt(rec *record, eligible func(Revision) bool) {
	for _, t := range slices.Clone(rec.tips) {
		if len(t.bases) > 0 {
			continue
		}
		_, line := r.lineage(rec, t.Revision)
		line = append(line, t.Revision)
		for _, root := range line {
			if len(root.Parents) > 0 || !root.HasBody() || root.superseded {
				continue
			}
			fits := func(rev Revision) bool {
				return rev.Body == root.Body && !version(line).has(rev.ID) && eligible(rev)
			}
			if match, ok := r.findRevision(rec, fits); ok {
				// Rule: A file without a baseline adopts the revision that it equals.
				r.graft(rec, root, match)
			}
		}
	}
}

// findRevision returns a head that fits, or else the newest revision that does.
func (r *Replica) findRevision(rec *record, fits func(Revision) bool) (Revision, bool) {
	candidates := rec.heads()
	if !slices.ContainsFunc(candidates, fits) {
		candidates = r.history(rec)
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i], true
	}
	return Revision{}, false
}

func (r *Replica) graft(rec *record, root, match Revision) {
	// An equal draft may descend from the root, which would close a cycle.
	root.Parents, root.adopted = slices.DeleteFunc(rec.withEquals(match), Revision.Draft).ids(), true
	r.putRevision(rec, root)
	rec.tips = slices.DeleteFunc(rec.tips, func(t tip) bool { return t.ID == root.ID })
	r.retrace(rec)
	for i := range rec.siblings {
		if rec.siblings[i].rev == root.ID {
			rec.siblings[i].rev = match.ID
		}
	}
	if rec.file.rev == root.ID {
		r.adoptFile(rec, match)
	}
	if rec.forgot(match) { // the purge took this text for a head of our own, and spared it
		rec.purge.pending = true
		rec.purge.kept = slices.DeleteFunc(rec.purge.kept, func(id note.ID) bool {
			kept, _ := r.revision(rec, id)
			return kept.Draft() && kept.Body == match.Body
		})
	}
	r.headsChanged(rec)
}

// adoptFile makes a revision the baseline of a file that has its text. Check-out is about to replace
// one that is not a head, and the user may have meant it, so it goes to the backups.
func (r *Replica) adoptFile(rec *record, match Revision) {
	rec.file.rev = match.ID
	if !rec.forgot(match) && !version(rec.heads()).has(match.ID) {
		r.backUp(rec, rec.file)
	}
}

// adoptSibling looks for a file of unknown origin that is byte for byte a sibling about to be written,
// and reports whether it found one. Left alone, it would get a twin, and removing it would settle nothing.
func (r *Replica) adoptSibling(rec *record, steps []step) bool {
	for _, s := range steps {
		want := s.baseline()
		if !s.sibling || !s.writes() || !want.exists() {
			continue
		}
		for n := 1; n <= len(steps)+len(rec.siblings)+1; n++ {
			want.path = note.Sibling(rec.path(), n)
			if r.owners[want.path] != nil {
				continue
			}
			// Rule: An unknown sibling adopts the head that it equals.
			if body, _, err := r.Dir.Read(want.path, note.MaxSize); err == nil && note.Sum(body) == want.body {
				r.setBaseline(rec, want, true)
				return true
			}
		}
	}
	return false
}

func (r *Replica) backUp(rec *record, b baseline) {
	if !b.exists() || b.notice {
		return
	}
	if body, ok := r.body(rec, b.body); ok {
		if err := r.Backups.Keep(rec.name, b.rev, body, r.Now()); err != nil {
			r.Warn(err) // the cache has it
		}
	}
}
