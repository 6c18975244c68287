package settle

import (
	"strconv"
	"testing"

	"ohmem/sync/internal/note"
)

func TestReadersStayBoundedAndAnEditorOutlastsSearches(t *testing.T) {
	notes, rev := make([]note.Name, 1000), note.NewID()
	for i := range notes {
		notes[i] = note.Name(strconv.Itoa(i))
	}
	for name, alive := range map[string]func(int) bool{
		"that have ended":   func(pid int) bool { return pid == 1 },
		"that keep running": func(int) bool { return true },
	} {
		var rs Readers
		editor := Process{PID: 1, Start: 1}
		rs.Saw(editor, notes[0], rev)
		for pid := 2; pid < 3*maxSightings/len(notes); pid++ {
			for _, name := range notes {
				rs.Saw(Process{PID: pid, Start: uint64(pid)}, name, rev)
				rs.Bound(alive)
			}
		}
		kept := 0
		for _, seen := range rs.byProcess {
			kept += len(seen)
		}
		if kept > maxSightings {
			t.Errorf("after searches %s, %d reads are remembered, over the bound of %d", name, kept, maxSightings)
		}
		if rs.Seen(editor, notes[0]) != rev {
			t.Errorf("searches %s made the mount forget what an editor read", name)
		}
	}
}
