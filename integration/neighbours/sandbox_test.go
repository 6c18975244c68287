//go:build linux

package neighbours

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// An agentSandbox runs a machine's ohmem under bubblewrap, as agents run their commands.
type agentSandbox struct {
	t            *testing.T
	m            *rig.Machine
	readOnlyHome bool
	noSockets    bool
}

func (s agentSandbox) command(args ...string) *exec.Cmd {
	// It sees nothing of other tests, whose mounts a copy would keep alive.
	own := filepath.Dir(filepath.Dir(s.m.Root))
	// No --die-with-parent: that goes by the thread that started it, and tests that change user end threads.
	flags := []string{"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", own, own, "--ro-bind", rig.Binary(s.t), "/ohmem"}
	for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc"} {
		flags = append(flags, "--ro-bind-try", dir, dir)
	}
	if s.readOnlyHome {
		flags = append(flags, "--ro-bind", s.m.Home, s.m.Home)
	}
	var filter []*os.File
	if s.noSockets {
		flags, filter = append(flags, "--seccomp", "3"), append(filter, s.socketFilter())
	}
	cmd := s.m.Command("bwrap", slices.Concat(flags, []string{"/ohmem"}, args)...)
	cmd.ExtraFiles = filter
	return cmd
}

// socketFilter is a seccomp program under which making a socket fails with EPERM.
func (s agentSandbox) socketFilter() *os.File {
	r, w, err := os.Pipe()
	rig.Check(s.t, err)
	s.t.Cleanup(func() { r.Close() })
	defer w.Close()
	rig.Check(s.t, binary.Write(w, binary.NativeEndian, []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SOCKET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}))
	return r
}

func (s agentSandbox) run(args ...string) string { return rig.Finish(s.command(args...)).String() }

// sandboxedMachine has two notes, and a commit that is newer than its last command.
func sandboxedMachine(t *testing.T, mounted bool) *rig.Machine {
	t.Helper()
	rig.Need(t, "bwrap")
	rig.SkipOn(t, exec.Command("bwrap", "--ro-bind", "/usr", "/usr", "--ro-bind-try", "/lib", "/lib", "--ro-bind-try", "/lib64", "/lib64", "/usr/bin/env").Run())
	m := rig.NewProject(t).Machine("a")
	m.Login(rig.Folder(t))
	m.WriteAll(notes{"plan.md": "# The plan\nship it\n", "ci/flaky.md": "# Flaky tests\n"})
	rig.Sync(m)
	if mounted {
		m.Mount()
	}
	m.Sh(`echo code >main.c; git add main.c; git commit -qm code`)
	return m
}

// wantFilesAlone checks what works where the vault is out of reach, and that the rest says why.
func wantFilesAlone(t *testing.T, m *rig.Machine, ohmem func(...string) *exec.Cmd, why ...string) {
	t.Helper()
	index := append([]string{"exit 0", "- ci/flaky.md: Flaky tests\n- plan.md: The plan: ship it", "from the files alone"}, why...)
	wantSaid(t, rig.Finish(ohmem("index")).String(), index...)
	wantSaid(t, runPromptHook(ohmem("hook", "codex")).String(), index...)

	rig.Check(t, os.Symlink("../identity.local", m.Path("link.md")))
	tool := startMemoryTool(t, ohmem("mcp"))
	for _, use := range []struct {
		arguments map[string]string
		refused   bool
		want      []string
	}{
		{map[string]string{"action": "list", "path": "ci"}, false, []string{"1 note\n- ci/flaky.md: Flaky tests"}},
		{map[string]string{"action": "search", "query": "SHIP"}, false, []string{"plan.md:2: ship it"}},
		{map[string]string{"action": "read", "path": "plan.md"}, false, []string{"\n\n# The plan\nship it\n"}},
		{map[string]string{"action": "read", "path": "link.md"}, true, []string{"there is no note"}},
		{map[string]string{"action": "read", "path": "../../README.md"}, true, []string{"there is no note"}},
		{map[string]string{"action": "append", "path": "plan.md", "content": "more"}, true, append([]string{"editing its file"}, why...)},
	} {
		text, refused := tool(use.arguments)
		if refused != use.refused {
			t.Errorf("%v gave %q", use.arguments, text)
		}
		wantSaid(t, text, use.want...)
	}
}

func TestASandboxThatKeepsTheVaultOutOfReachStillReadsTheNotes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		sandbox agentSandbox
		mounted bool
		why     []string
	}{
		"no sockets":       {agentSandbox{noSockets: true}, true, []string{"may not use the vault's socket", "outside the sandbox"}},
		"a read-only home": {agentSandbox{readOnlyHome: true}, false, []string{"the home is read-only", "`ohmem mount` outside"}},
		"both":             {agentSandbox{noSockets: true, readOnlyHome: true}, true, []string{"may not use the vault's socket", "outside the sandbox"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := test.sandbox
			s.t, s.m = t, sandboxedMachine(t, test.mounted)
			wantFilesAlone(t, s.m, s.command, test.why...)
			wantSaid(t, s.run("status"), append([]string{"exit 1", "notes     2\n", "as ada"}, test.why...)...)
			for _, command := range []string{"sync", "log", "doctor"} {
				wantSaid(t, s.run(command), append([]string{"exit 1"}, test.why...)...)
			}
			wantSaid(t, s.run("log"), "use its `memory` tool")
			if s.readOnlyHome {
				for _, command := range [][]string{{"mount"}, {"doctor"}, {"login", "file:///usr/store", "--user", "ada"}} {
					wantSaid(t, s.run(command...), "the home is read-only", "use its `memory` tool")
				}
			}
		})
	}
}

func TestASandboxThatLeavesAWayToTheVaultIsNoObstacle(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		sandbox agentSandbox
		mounted bool
	}{
		"a read-only home and a mount": {agentSandbox{readOnlyHome: true}, true},
		"no sockets and no mount":      {agentSandbox{noSockets: true}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := test.sandbox
			s.t, s.m = t, sandboxedMachine(t, test.mounted)
			startMemoryTool(t, s.command("mcp"))(map[string]string{"action": "append", "path": "ci/flaky.md", "content": "more"})
			for _, command := range []string{"sync", "status", "log", "index"} {
				if said := s.run(command); !strings.HasPrefix(said, "exit 0") || strings.Contains(said, "files alone") {
					t.Errorf("%s: %s", command, said)
				}
			}
			wantSaid(t, s.m.Read("ci/flaky.md"), "more")
		})
	}
}

func TestAContainerWithAHomeOfItsOwnMakesNoCacheSilently(t *testing.T) {
	t.Parallel()
	for name, mounted := range map[string]bool{"mounted": true, "not mounted": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			container := *sandboxedMachine(t, mounted)
			container.Home = filepath.Join(t.TempDir(), "home")
			wantFilesAlone(t, &container, func(args ...string) *exec.Cmd { return container.Command("ohmem", args...) }, "another home", "OHARNESS_HOME")
			if mounted {
				wantSaid(t, container.Exits(exitFailed, "status").String(), "notes     2\n", "another home", "where they were mounted")
			}
			if _, err := os.Stat(container.Home); err == nil {
				t.Error("the container's home was written to")
			}
			if !mounted {
				wantSaid(t, container.Exits(0, "log").Stderr, "warning:", "a new cache in "+container.Home)
			}
		})
	}
}
