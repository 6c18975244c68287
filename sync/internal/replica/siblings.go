package replica

import (
	"slices"

	"ohmem/sync/internal/note"
)

// removedSiblings returns the siblings that the user has removed or moved, and marks those they edited.
func (r *Replica) removedSiblings(rec *record) (removed []baseline) {
	for _, b := range slices.Clone(rec.siblings) {
		if r.settler.Unsettled(b.path) {
			continue
		}
		swept := r.swept[b.path]
		delete(r.swept, b.path)
		switch found, err := r.look(b.path, b); {
		case err != nil:
			b.edited, b.sure = true, false
		case !found.exists() && (swept || r.cleaned()): // nobody chose, so it is written again
			b, r.due[rec.name] = baseline{path: b.path}, rec
		case !found.exists():
			removed = append(removed, b)
			continue
		default:
			b.edited = found.body != b.body
			b.stat, b.sure = found.stat, found.sure && !b.edited
		}
		r.setBaseline(rec, b, true)
		if b.edited {
			delete(r.unsure, b.path)
		}
	}
	return removed
}

func (r *Replica) cleaned() bool { return r.Cleaned != nil && r.Cleaned() }

// sawSibling remembers that someone has read a revision, if a sibling shows it.
func (rec *record) sawSibling(id note.ID) {
	for _, b := range rec.siblings {
		if b.rev == id {
			if rec.lastRead == nil {
				rec.lastRead = map[string]note.ID{}
			}
			rec.lastRead[b.path] = id
		}
	}
}

// givenUp returns the revision that is settled when a sibling loses to a text. If it has changed since it
// was last read, that is the one that was read, and the newer stays in conflict. This holds once: a
// read may go unseen, and must not be the only way out.
func (r *Replica) givenUp(rec *record, sibling baseline, winner note.Hash) note.ID {
	read, ok := r.revision(rec, rec.lastRead[sibling.path])
	shown, _ := r.revision(rec, sibling.rev)
	delete(rec.lastRead, sibling.path)
	if ok && read.Body != shown.Body && winner != sibling.body && !sibling.edited {
		return read.ID
	}
	return sibling.rev
}
