//go:build linux

package neighbours

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTheTimesThatAProgramSetsOnANoteAreKept(t *testing.T) {
	t.Parallel()
	m, other := rig.Pair(t, rig.Folder(t))
	m.Mount()
	m.Sh(`cd "$M"; echo text >a.md; touch -a -d @1000000000.5 a.md; touch -m -d @1100000000.25 a.md`)
	rig.Sync(m, other)
	other.Want(rig.Notes{"a.md": "text\n"})
	m.Must("doctor", "--deep")
	want := func(when string) {
		if got := m.Sh(`stat -c '%.2X %.2Y' "$M/a.md"`); got != "1000000000.50 1100000000.25\n" {
			t.Errorf("%s, its access and modification times are %s", when, got)
		}
	}
	want("on the mount")
	m.Unmount()
	m.Must("sync")
	want("after unmounting")
}
