package seen

import (
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Capture is what a save did to its note.
type Capture struct {
	Name          note.Name
	Before, After note.ID
	Parent        note.ID   // what After was made from, or After itself if that is no new revision
	Whole         bool      // its writer gave the note another text, and did not just add to it or move it
	Removes       bool      // it left the note with no file
	Began         time.Time // when that writer set about it
}

// Saved brings up to date those who know all of what was just captured: whoever opened the file after
// its last write, and if the save was whole, the writer and its ancestors.
func (rs *Readers) Saved(save settle.Save, c Capture) {
	for _, by := range save.Readers {
		if s := rs.lastRead(by, c.Name); s != nil {
			s.rev, s.torn = c.After, false
		}
	}
	writer := rs.member(save.By)
	// A filter may have found nothing to change.
	filtered := writer != nil && (c.Whole || save.Replaces && c.After == c.Before) && rs.pass(writer, c)
	if c.After == c.Before {
		return
	}
	rs.credit(save, c)
	rs.removals.Remove(c.Name)
	if c.Removes && writer != nil {
		rs.removals.Add(c.Name, Removal{c, writer})
	}
	if writer == nil || !c.Whole {
		return
	}
	rs.bound()
	for m := range writer.chain() {
		switch {
		case m == writer && !m.agent:
			rs.knowledge(m.memory, c.Name).own = sightings{rs.sighting(sighting{rev: c.After})}
		// Rule: A session has not seen what one of its processes only filtered.
		case filtered && (!m.agent || len(m.counting(c.Name, writer)) > 0):
		default:
			rs.tell(m, c.Name, rs.sighting(sighting{rev: c.After, unread: filtered}))
		}
	}
}

// pass reports whether a save only filtered the note, as sed -i does, and if so takes back the reads that
// it was made from. For an agent that is any read of the last moment, which no model has had time to look at.
func (rs *Readers) pass(writer *member, c Capture) (filtered bool) {
	if filtered = writer.holds(c.Name); filtered {
		for _, s := range writer.notes[c.Name].own {
			s.passed = s.reading != nil
		}
	}
	if head := writer.head(); head.agent {
		for _, s := range head.counting(c.Name, writer) {
			if s.reading != nil && rs.follow(s, head, writer, c.Name).Rev == c.Before && s.justNow(c.Began) {
				s.passed, filtered = true, true
			}
		}
	}
	return filtered
}
