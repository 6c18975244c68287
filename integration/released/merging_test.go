//go:build linux

package released

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// The two versions put the added paragraph in different places.
func TestTwoVersionsThatMergeDifferentlyComeToRest(t *testing.T) {
	t.Parallel()
	const (
		backup   = "First make a backup."
		snapshot = "Begin by taking one snapshot."
		wipe     = "Afterwards wipe the disk."
		base     = "# Ops\n\nIntro.\n\n" + backup + "\n\nThat is all.\n"
	)
	project, store := rig.NewProject(t), rig.Folder(t)
	old, current := onReleased(t, project), project.Machine("new")
	old.Login(store)
	current.Login(store)
	old.Write("ops.md", base)
	rig.Sync(old, current)
	old.Write("ops.md", strings.Replace(base, backup, backup+"\n\n"+wipe, 1))
	current.Write("ops.md", strings.Replace(base, backup, snapshot, 1))
	rig.Sync(old, current, old)

	both := func(merge, half string) {
		for _, m := range []*rig.Machine{old, current} {
			m.Must("config", "sync.merge", merge)
			if r := m.Run("sync", half); r.Code != 0 && r.Code != 3 {
				t.Fatalf("%s: %v", m.Name, r)
			}
		}
	}
	// Merging is off while they push, so each publishes its merge without having merged the other's.
	mergeAtOnce := func() (revisions int) {
		both("auto", "--pull")
		both("manual", "--push")
		return len(current.Log("ops.md"))
	}
	mergeAtOnce()
	if before, after := mergeAtOnce(), mergeAtOnce(); after != before {
		t.Errorf("the log has grown from %d revisions to %d:\n%s", before, after, current.Must("log"))
	}
	for _, m := range []*rig.Machine{old, current} {
		if text := m.Read("ops.md"); !strings.Contains(text, snapshot) || !strings.Contains(text, wipe) {
			t.Errorf("%s has %q", m.Name, text)
		}
	}
}
