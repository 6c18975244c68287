package replica

import (
	"testing"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

func TestReadersStayBoundedAndAnEditorOutlastsSearches(t *testing.T) {
	notes := make([]*record, 1000)
	for i := range notes {
		notes[i] = &record{file: baseline{rev: note.NewID()}}
	}
	for name, alive := range map[string]func(int) bool{
		"that have ended":   func(pid int) bool { return pid == 1 },
		"that keep running": func(int) bool { return true },
	} {
		var rs readers
		editor := settle.Process{PID: 1, Start: 1}
		rs.saw(editor, notes[0])
		for pid := 2; pid < 3*maxSightings/len(notes); pid++ {
			for _, rec := range notes {
				rs.saw(settle.Process{PID: pid, Start: uint64(pid)}, rec)
				rs.bound(alive)
			}
		}
		kept := 0
		for _, seen := range rs.byProcess {
			kept += len(seen)
		}
		if kept > maxSightings {
			t.Errorf("after searches %s, %d reads are remembered, over the bound of %d", name, kept, maxSightings)
		}
		if rs.seen(editor, notes[0]) != notes[0].file.rev {
			t.Errorf("searches %s made the mount forget what an editor read", name)
		}
	}
}
