package seen

import (
	"cmp"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

const (
	// Glance is how shortly before a save a read may be the writer's own check of the file. Tools reread
	// a note just before they write text that was composed long ago.
	Glance = time.Second

	mostRead      = 8 // notes; a process that opens more is searching them
	keptSightings = 8 // of one note, in one list
)

// A reading is the notes that one process has opened. An agent lives long and reads many, so each of
// its pauses starts another.
type reading struct {
	by     *member
	notes  []note.Name // until it is known to be a search
	all    bool        // they are several, and all that the vault has
	latest time.Time
}

// with adds a read, or if r is nil or ends at a pause, begins another reading with it.
func (r *reading) with(read Read, by *member, pauses bool) *reading {
	if r == nil || pauses && read.At.Sub(r.latest) >= Glance {
		r = &reading{by: by}
	}
	r.latest = read.At
	if !r.searches() && !slices.Contains(r.notes, read.Name) {
		r.notes = append(r.notes, read.Name)
		r.all = len(r.notes) >= max(read.Notes, 2)
	}
	return r
}

func (r *reading) searches() bool { return len(r.notes) > mostRead }

func (r *reading) sweeps() bool { return r != nil && (r.all || r.searches()) }

// A sighting is one revision that someone has opened or saved. A process shares it with its ancestors.
type sighting struct {
	rev     note.ID
	order   uint64
	at      time.Time // of the read; zero if there is no doubt about it
	reading *reading  // nil unless it was read as a file
	command *reading  // that it was part of, if an agent ran one: find may start a process for each note
	torn    bool      // the file was being rewritten, so what was read may have been any part of any version
	unread  bool      // it was saved by editing a text that nobody had looked at
	passed  bool      // it was only read in order to be filtered
}

// counts reports whether a sighting says anything about what a writer knows.
func (s *sighting) counts(writer *member) bool {
	r := s.reading
	if r == nil || r.by == writer && !writer.agent {
		return true
	}
	return !s.passed && (!r.searches() || r.by.agent)
}

func (s *sighting) justNow(now time.Time) bool { return now.Sub(s.at) < Glance }

// doubtful reports whether the text may have been thrown away unread.
func (s *sighting) doubtful(writer *member, now time.Time) bool {
	r := s.reading
	switch {
	case s.unread, s.justNow(now):
		return true
	case r == nil, r.by == writer && !writer.agent:
		return false
	}
	// An agent looks at files for its own ends too, and only its own saves show what it has made of them.
	return r.sweeps() || s.command.sweeps() || r.by.agent && r.by != writer
}

// sightings are in order, the latest last.
type sightings []*sighting

// with adds one. The oldest stays however many come, since a wrong guess of it only costs a conflict.
func (list sightings) with(s *sighting) sightings {
	if len(list) >= keptSightings {
		spare := slices.IndexFunc(list, func(old *sighting) bool { return !old.counts(nil) })
		if spare < 0 {
			spare = 1
		}
		list = slices.Delete(list, spare, spare+1)
	}
	return append(list, s)
}

func (list sightings) last() *sighting {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}

// knowledge is what one process has seen of one note.
type knowledge struct {
	own, below sightings // by itself, and by the processes below it
	read       bool      // it has opened the note itself, and may hold the text
}

func (k *knowledge) learn(more *knowledge) {
	for _, s := range more.all() {
		k.below = k.below.with(s)
	}
}

func (k *knowledge) all() sightings {
	if k == nil {
		return nil
	}
	return slices.SortedFunc(slices.Values(slices.Concat(k.own, k.below)), func(a, b *sighting) int { return cmp.Compare(a.order, b.order) })
}

// counting returns the sightings of a process, and of those below it, that bear on a writer's save.
func (m *member) counting(name note.Name, writer *member) sightings {
	if m == writer && m.holds(name) {
		return m.notes[name].own
	}
	return slices.DeleteFunc(m.notes[name].all(), func(s *sighting) bool { return !s.counts(writer) })
}

// holds reports whether a process has read a note, and so has its own text whatever its children read or
// write. An agent hears of all that they do.
func (m *member) holds(name note.Name) bool {
	return !m.agent && m.notes[name] != nil && m.notes[name].read
}
