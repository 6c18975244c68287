//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

const unfinishedMerge = "<<<<<<< HEAD\none\n=======\nuno\n>>>>>>> main\n"

func awaitShortStatus(t *testing.T, m *rig.Machine, want string) {
	t.Helper()
	rig.Until(t, "the prompt says "+want, func() bool { return strings.TrimSpace(m.Must("status", "--short")) == want })
}

func TestAMountNotifiesOnceAndIsNotHeldUpByTheCommand(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("laptop")
	m.Login(rig.Folder(t))
	m.Write("a.md", unfinishedMerge)
	m.Write("b.md", unfinishedMerge)
	m.Must("config", "notify", `cd "$HOME"; { head -1; tail -1 shop/.oharness/memory/a.md; ohmem -C shop sync >/dev/null 2>&1; echo "sync $?"; } >>told; sleep 600`)
	awaitTold := func(counts ...string) {
		t.Helper()
		want := ""
		for _, count := range counts {
			want += "ohmem: " + count + " in " + m.Dir + "\n>>>>>>> main\nsync 6\n"
		}
		rig.Until(t, "notify has written "+want, func() bool {
			told, _ := os.ReadFile(filepath.Join(m.Root, "told"))
			return string(told) == want
		})
	}
	m.Mount()
	awaitTold("2 held")
	awaitShortStatus(t, m, "ohmem: 2 held")

	m.Kill()
	awaitShortStatus(t, m, "ohmem: 2 held, sync stopped")
	m.Mount()
	m.Write("c.md", unfinishedMerge)
	awaitTold("2 held", "1 held")
	m.Unmount()
	if len(m.Processes("messenger")) == 0 {
		t.Error("unmount waited for the command that hangs")
	}
}

func TestASuspendedMountHoldsUpNeitherThePromptNorTheOtherVaults(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("laptop")
	cleaned := *m
	cleaned.Dir = filepath.Join(m.Root, "tools")
	rig.Check(t, os.Mkdir(cleaned.Dir, 0o755))
	m.Mount()
	cleaned.Mount()
	identity := filepath.Join(cleaned.Dir, ".oharness", "identity.local")
	rig.Check(t, os.Remove(identity))
	m.Sh("touch new; git add new") // after which a command checks the project again
	daemon := m.Daemon()
	rig.Check(t, syscall.Kill(daemon, syscall.SIGSTOP))
	awaitShortStatus(t, m, "ohmem: sync suspended")

	if rows := m.Exits(1, "status", "--all").Stdout; !strings.Contains(rows, "suspended") || !strings.Contains(rows, "tools  mounted") {
		t.Errorf("status --all printed:\n%s", rows)
	}
	if r := m.Exits(1, "unmount", "--all"); cleaned.Mounted() || !strings.Contains(r.Stderr, "suspended") {
		t.Errorf("unmount --all: %v", r)
	}
	rig.Check(t, syscall.Kill(daemon, syscall.SIGCONT))
	m.Must("unmount", "--all")
	if _, err := os.Stat(identity); err == nil || m.Mounted() {
		t.Errorf("the cleaned project's identity file gives %v, and the other is mounted: %t", err, m.Mounted())
	}
	awaitShortStatus(t, m, "")
}
