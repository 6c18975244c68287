package settle

import (
	"cmp"
	"maps"
	"slices"

	"ohmem/sync/internal/note"
)

const (
	maxSightings = 1 << 16
	processCost  = 16 // in sightings
)

// Readers remembers which revision of each note a process last saw. The zero value is ready.
type Readers struct {
	byProcess map[Process]map[note.Name]note.ID
	count     int
}

// Seen returns what a process last saw of a note, or the zero ID.
func (rs *Readers) Seen(by Process, name note.Name) note.ID {
	by.Name = ""
	return rs.byProcess[by][name]
}

// Saw records that a process knows all of a revision.
func (rs *Readers) Saw(by Process, name note.Name, rev note.ID) {
	if by.PID == 0 || rev.IsZero() {
		return
	}
	if rs.byProcess == nil {
		rs.byProcess = map[Process]map[note.Name]note.ID{}
	}
	by.Name = ""
	notes := rs.byProcess[by]
	if notes == nil {
		notes = map[note.Name]note.ID{}
		rs.byProcess[by] = notes
		rs.count += processCost
	}
	rs.count -= len(notes)
	notes[name] = rev
	rs.count += len(notes)
}

// A Capture is what a save did to its note.
type Capture struct {
	Name          note.Name
	Before, After note.ID
	Changed       bool // the text is different
}

// AfterSave brings up to date those who know all of what was just captured. A process that only ever
// writes a note is not remembered: it holds no old buffer that the mount knows of. One that left the
// text as it was may only have moved the file aside and back.
func (rs *Readers) AfterSave(save Save, c Capture) {
	if seen := rs.Seen(save.By, c.Name); !seen.IsZero() && (save.Replaces && c.Changed || !save.Shared && seen == c.Before) {
		rs.Saw(save.By, c.Name, c.After)
	}
	for _, by := range save.Readers {
		rs.Saw(by, c.Name, c.After)
	}
}

// Bound keeps the memory in check. The processes that have ended go first, and then those that read
// most, such as a search of every note.
func (rs *Readers) Bound(alive func(pid int) bool) {
	if rs.count <= maxSightings {
		return
	}
	drop := func(by Process) {
		rs.count -= processCost + len(rs.byProcess[by])
		delete(rs.byProcess, by)
	}
	for by := range rs.byProcess {
		if !alive(by.PID) {
			drop(by)
		}
	}
	for _, by := range slices.SortedFunc(maps.Keys(rs.byProcess), func(a, b Process) int {
		return cmp.Or(cmp.Compare(len(rs.byProcess[b]), len(rs.byProcess[a])), cmp.Compare(a.Start, b.Start))
	}) {
		if rs.count > maxSightings*3/4 {
			drop(by)
		}
	}
}
