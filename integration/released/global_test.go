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

func TestLinksWorkBesideAReleasedMountAndSayWhenTheyLeadToOne(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	m := rig.NewProject(t).Machine("a")
	m.Write("plan.md", "# The plan\n")
	m.Sh(`"$1" mount; mkdir ../blog ../mine; echo "# Habits" >../mine/habits.md; ohmem --global import ../mine`, rig.ReleasedBin(t)+"/ohmem")
	if index := m.Must("index"); !strings.Contains(index, "plan.md") || !strings.Contains(index, "habits.md") {
		t.Errorf("the project's index is:\n%s", index)
	}
	m.Must("-C", "../blog", "link", "shop", m.Dir)
	if index := m.Must("-C", "../blog", "index"); strings.Contains(index, "plan.md") || !strings.Contains(index, "an earlier version") {
		t.Errorf("the linking project's index is:\n%s", index)
	}
	m.Unmount()
}
