//go:build linux

package released

import (
	"fmt"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestUnmountSaysHowToEndAReleasedWatcher(t *testing.T) {
	t.Parallel()
	store, m := rig.Folder(t), rig.NewProject(t).Machine("a")
	m.Login(store)
	m.Write("plan.md", "it runs\n")
	watcher := m.Command(rig.ReleasedBin(t)+"/ohmem", "sync", "--watch")
	rig.Check(t, watcher.Start())
	rig.Until(t, "it syncs", func() bool { return store.Objects(t).Mention("it runs") })

	if said := m.Must("init", "--agent", "opencode"); !strings.Contains(said, "already watching") {
		t.Errorf("init says:\n%s", said)
	}
	if r := m.Exits(1, "unmount"); !strings.Contains(r.Stderr, fmt.Sprintf("`kill %d`", watcher.Process.Pid)) {
		t.Errorf("unmount gave %v", r)
	}
}
