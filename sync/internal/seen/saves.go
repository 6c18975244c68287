package seen

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Capture is what a save did to its note.
type Capture struct {
	Name          note.Name
	Before, After note.ID
	Parent        note.ID   // of After: Before, unless the save was from an old read
	Whole         bool      // its writer gave the note another text, and did not just add to it or move it
	Began         time.Time // when that writer set about it
}

// Saved brings up to date those who know all of what was just captured: whoever opened the file after
// its last write, and the writer and its ancestors as far as they can.
func (rs *Readers) Saved(save settle.Save, c Capture) {
	for _, by := range save.Readers {
		if s := rs.lastRead(by, c.Name); s != nil {
			s.rev, s.torn = c.After, false
		}
	}
	writer := rs.member(save.By)
	if writer == nil || c.After == c.Before {
		return
	}
	rs.bound()
	writers := []*member{writer}
	for _, by := range save.With {
		writers = append(writers, rs.member(by))
	}
	if c.After != c.Parent {
		rs.authors.Add(c.After, writers)
	}
	filtered := c.Whole && rs.pass(writer, c)
	for m := range writer.chain() {
		switch {
		case m == writer && !m.agent && c.Whole:
			rs.knowledge(m.memory, c.Name).own = sightings{rs.sighting(sighting{rev: c.After})}
		case c.Whole && !filtered:
			rs.tell(m, c.Name, rs.sighting(sighting{rev: c.After}))
		case c.Whole || m.hasBelow(writers):
			rs.carry(m, writer, c)
		}
	}
}

// pass reports whether a save only filtered the note, as sed -i does, and if so takes back the reads that
// it was made from. For an agent that is any read of the last moment, which no model has had time to look at.
func (rs *Readers) pass(writer *member, c Capture) (filtered bool) {
	if k := writer.notes[c.Name]; k != nil && k.read && !writer.agent {
		filtered = true
		for _, s := range k.own {
			s.passed = s.reading != nil
		}
	}
	if head := writer.head(); head.agent {
		for _, s := range head.counting(c.Name, writer) {
			if s.reading != nil && s.justNow(c.Began) {
				s.passed, filtered = true, true
			}
		}
	}
	return filtered
}

func (m *member) hasBelow(writers []*member) bool {
	return !slices.ContainsFunc(writers, func(w *member) bool { return !slices.Contains(slices.Collect(w.chain()), m) })
}

// carry follows a change that was made without a look at the rest of the note. Whoever knew the text
// that it was made to knows the result, and whoever was behind still is.
func (rs *Readers) carry(m, writer *member, c Capture) {
	if m != writer {
		writer = nil // what it read in order to make the change is not what its ancestors know
	}
	switch last := m.counting(c.Name, writer).last(); {
	case last == nil && m.agent && c.Whole:
		rs.tell(m, c.Name, rs.sighting(sighting{rev: c.After, blind: true}))
	case last == nil || last.rev != c.Parent:
	case m == writer:
		k := m.notes[c.Name]
		k.own = k.own.with(rs.following(last, c))
	default:
		rs.tell(m, c.Name, rs.following(last, c))
	}
}

func (rs *Readers) following(last *sighting, c Capture) *sighting {
	next := *last
	next.rev = c.After
	return rs.sighting(next)
}

// Foreign reports whether a revision that was made here is the work of another session than a writer's.
// One of the two must be an agent's: a person's shells are not told apart, nor one cron job from the next.
func (rs *Readers) Foreign(rev note.ID, by settle.Process) bool {
	authors, _ := rs.authors.Peek(rev)
	ours := rs.member(by).head()
	return ours != nil && slices.ContainsFunc(authors, func(author *member) bool {
		theirs := author.head()
		return theirs != nil && theirs.memory != ours.memory && (theirs.agent || ours.agent)
	})
}
