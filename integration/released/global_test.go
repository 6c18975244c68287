//go:build linux

package released

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTheReleasedBinarySendsTheGlobalNotesNowhere(t *testing.T) {
	t.Parallel()
	store, m := rig.Folder(t), rig.NewProject(t).Machine("a")
	m.Login(store)
	m.Sh(`mkdir ../mine; echo private >../mine/habits.md; ohmem --global import ../mine`)
	r := rig.Finish(m.Command(rig.ReleasedBin(t)+"/ohmem", "-C", m.Home+"/memory-global", "sync"))
	if r.Code == 0 || !strings.Contains(r.Stderr, `unknown key "global"`) || store.Objects(t).Mention("private") {
		t.Errorf("its sync gave %v", r)
	}
}
