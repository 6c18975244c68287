//go:build linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/moby/sys/mountinfo"

	"ohmem/integration/internal/rig"
)

// A pathScene is a mounted machine that is set up for Claude Code, which these tests do not need to run.
type pathScene struct {
	*rig.Machine
	t    *testing.T
	path string
}

func newPathScene(t *testing.T) pathScene {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Write("a.md", startText)
	m.Must("setup", "claude-code")
	m.Mount()
	s := pathScene{m, t, ownMemory(t, m)}
	s.wantMounted(true)
	return s
}

func (s pathScene) isMounted() bool {
	mounts, err := mountinfo.GetMounts(mountinfo.SingleEntryFilter(filepath.Dir(s.path)))
	rig.Check(s.t, err)
	return len(mounts) > 0
}

// wantMounted also checks that the path leads to the notes.
func (s pathScene) wantMounted(want bool) {
	s.t.Helper()
	if s.isMounted() != want {
		s.t.Fatalf("the second path is mounted: %v", !want)
	}
	if text := s.Sh(`cat "$1/a.md"`, s.path); text != startText {
		s.t.Fatalf("through the second path the note is %q", text)
	}
}

// kill ends processes together, so that none can clean up after another.
func (s pathScene) kill(roles ...string) {
	var pids []int
	for _, role := range roles {
		pids = append(pids, s.Processes(role)...)
	}
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, pid := range pids {
			rig.Check(s.t, syscall.Kill(pid, signal))
		}
	}
	rig.Until(s.t, "they have ended", func() bool { return len(s.Processes("daemon")) == 0 })
}

func TestTheSecondPathLeadsToTheNotesHoweverTheMountEnds(t *testing.T) {
	s := newPathScene(t)
	s.Unmount()
	s.wantMounted(false)
	for _, killed := range [][]string{{"daemon"}, {"relay", "daemon"}} {
		s.Mount()
		s.kill(killed...)
		rig.Until(t, "all is cleared", func() bool { return !s.isMounted() && !s.Mounted() && len(s.Processes()) == 0 })
		s.wantMounted(false)
	}
	for command, mounts := range map[string]bool{"mount": true, "unmount": false} {
		s.Run("mount")
		s.kill("guard", "relay", "daemon")
		rig.Until(t, command+" succeeds", func() bool { return s.Run(command).Code == 0 && s.isMounted() == mounts })
		s.wantMounted(mounts)
	}
}

func TestCommandsKnowTheSecondPath(t *testing.T) {
	s := newPathScene(t)
	if shown := s.Sh(`cd "$1"; ohmem show a.md; ohmem show "$1/a.md"`, s.path); shown != startText+startText {
		t.Errorf("show printed %q", shown)
	}
	if r := s.Run("import", s.path); !strings.Contains(r.Stderr, "overlaps") {
		t.Errorf("import gave %v", r)
	}
}

func TestUndoTakesAwayTheSecondPathOnceNoCheckoutNamesIt(t *testing.T) {
	s := newPathScene(t)
	linked := *s.Machine
	linked.Dir = s.Dir + "-task"
	s.Sh(`git worktree add -q "$1"`, linked.Dir)
	linked.Must("setup", "claude-code")
	s.Must("setup", "claude-code", "--undo")
	s.wantMounted(true)

	linked.Must("setup", "claude-code", "--undo")
	if _, err := os.Lstat(filepath.Join(s.Home, "memory-paths")); !os.IsNotExist(err) || s.isMounted() {
		t.Errorf("the second path is still there (%v)", err)
	}
	s.Want(rig.Notes{"a.md": startText})
	rig.Until(t, "the relay has ended", func() bool { return len(s.Processes("relay")) == 0 })
}

func TestTheHookMakesTheSecondPathAgainInANewHome(t *testing.T) {
	s := newPathScene(t)
	s.Unmount()
	s.Sh(`rm -r "$OHARNESS_HOME"; mkdir -p "$1"; echo '{"hook_event_name": "SessionStart"}' | ohmem hook claude-code`, s.path) // Claude Code makes the folder first
	s.wantMounted(false)
	if made := s.Sh(`ls "$OHARNESS_HOME"`); strings.Contains(made, "memory-sync") {
		t.Errorf("the hook has started a cache: %s", made)
	}
	s.Mount()
	s.wantMounted(true)
}
