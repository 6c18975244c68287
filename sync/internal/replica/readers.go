package replica

import (
	"cmp"
	"maps"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const (
	maxSightings = 1 << 16
	processCost  = 16 // in sightings
)

// readers remembers which revision of each note a process last saw. When that fills its bound, the
// processes that have ended go first, and then those that read most, such as a search of every note.
type readers struct {
	byProcess map[settle.Process]map[*record]note.ID
	count     int
}

func (rs *readers) seen(by settle.Process, rec *record) note.ID {
	by.Name = ""
	return rs.byProcess[by][rec]
}

func (rs *readers) saw(by settle.Process, rec *record) { rs.set(by, rec, rec.file.rev) }

func (rs *readers) set(by settle.Process, rec *record, seen note.ID) {
	if by.Name = ""; by.PID == 0 || seen.IsZero() {
		return
	}
	if rs.byProcess == nil {
		rs.byProcess = map[settle.Process]map[*record]note.ID{}
	}
	notes := rs.byProcess[by]
	if notes == nil {
		notes = map[*record]note.ID{}
		rs.byProcess[by] = notes
		rs.count += processCost
	}
	rs.count -= len(notes)
	notes[rec] = seen
	rs.count += len(notes)
}

// afterSave brings up to date those who know all of what was just captured. A process that only ever
// writes a note is not remembered: it holds no old buffer that the mount knows of. One that left the
// text as it was may only have moved the file aside and back.
func (rs *readers) afterSave(rec *record, save settle.Save, before note.ID) {
	if seen := rs.seen(save.By, rec); !seen.IsZero() && (save.Replaces && rec.file.rev != before || !save.Shared && seen == before) {
		rs.saw(save.By, rec)
	}
	for _, by := range save.Readers {
		rs.saw(by, rec)
	}
}

func (rs *readers) bound(alive func(pid int) bool) {
	if rs.count <= maxSightings {
		return
	}
	drop := func(by settle.Process) {
		rs.count -= processCost + len(rs.byProcess[by])
		delete(rs.byProcess, by)
	}
	for by := range rs.byProcess {
		if !alive(by.PID) {
			drop(by)
		}
	}
	for _, by := range slices.SortedFunc(maps.Keys(rs.byProcess), func(a, b settle.Process) int {
		return cmp.Or(cmp.Compare(len(rs.byProcess[b]), len(rs.byProcess[a])), cmp.Compare(a.Start, b.Start))
	}) {
		if rs.count > maxSightings*3/4 {
			drop(by)
		}
	}
}
