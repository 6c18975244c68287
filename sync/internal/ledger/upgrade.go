package ledger

import "ohmem/sync/internal/note"

// recoverBylines upgrades a cache of format 1, whose revisions have no bylines although their entries may.
// What a full disk refuses is tried again at the next start.
func (l *Ledger) recoverBylines() {
	if l.meta.Bylines {
		return
	}
	var credited []note.Revision
	l.EachEntry(func(entry Entry) {
		if entry.Byline != (note.Byline{}) {
			credited = append(credited, entry.Revision)
		}
	})
	for _, rev := range credited {
		if l.Update(l.Record(rev.Path), func(e Editor) { e.SetByline(rev.ID, rev.Byline) }) != nil {
			return
		}
	}
	l.meta.Bylines = true
	if l.meta.Order > 0 {
		l.dirty()
	}
}
