//go:build linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// machineFor has one note, and is not mounted.
func machineFor(t *testing.T, a agent) *rig.Machine {
	t.Helper()
	rig.SkipOn(t, notIsolated)
	a.installed(t)
	m := rig.NewProject(t).Machine("a")
	m.Write("welcome.md", "# Start here\n")
	m.Must("status")
	return m
}

// in is the same machine, working in another folder of its home.
func in(m *rig.Machine, folder string) *rig.Machine {
	there := *m
	there.Dir = filepath.Join(m.Root, folder)
	return &there
}

// startUnattended starts one turn in which the user has allowed no tool. With forUser it runs `setup --user`
// first, over the user's own settings.
func startUnattended(t *testing.T, a agent, m *rig.Machine, forUser bool, args ...string) *turn {
	t.Helper()
	u, cmd := prepare(t, a, m, append(args, a.oneTurn...)...)
	if forUser {
		in(m, "").Must("setup", a.target, "--user")
	}
	u.launch(t, cmd)
	u.opening = u.next(t).body
	return u
}

func (u *turn) wantIndexAndTool(t *testing.T, a agent) {
	t.Helper()
	if copies := strings.Count(u.opening, indexLine); copies != 1 {
		t.Errorf("the model got %d copies of the index", copies)
	}
	if result := u.do(t, a.memory(arguments{"action": "read", "path": "welcome.md"})); !strings.Contains(result, "# Start here") {
		t.Errorf("the tool gave %s", result)
	}
	u.end(t)
}

func TestTheUsersWiringServesEveryCheckoutOnce(t *testing.T) {
	t.Parallel()
	for _, a := range everyAgent {
		t.Run(a.target, func(t *testing.T) {
			t.Parallel()
			m := machineFor(t, a)
			m.Must("setup", a.target)
			m.Sh("git worktree add -q ../later")
			startUnattended(t, a, m, true).wantIndexAndTool(t, a) // which has the project's wiring too
			startUnattended(t, a, in(m, "later"), true).wantIndexAndTool(t, a)
		})
	}
}

func TestTheUsersWiringDoesNothingWhereThereIsNoMemory(t *testing.T) {
	t.Parallel()
	m := machineFor(t, claudeCode)
	m.Sh("git init -q ../blog")
	blog := in(m, "blog")
	u := startUnattended(t, claudeCode, blog, true)
	if strings.Contains(u.opening, "ohmem") || strings.Contains(u.opening, ".oharness") {
		t.Error("the model was told of ohmem")
	}
	u.end(t)
	blog.Sh("test ! -e .oharness; test ! -e ../.oharness/memory")
}

func TestTheWiringMovesWithItsProject(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{claudeCode, codex} { // their own state knows a project by its path
		t.Run(a.target, func(t *testing.T) {
			t.Parallel()
			m := machineFor(t, a)
			m.Must("setup", a.target)
			moved := in(m, "moved").Dir
			rig.Check(t, os.Rename(m.Dir, moved))
			m.Dir = moved
			startUnattended(t, a, m, false).wantIndexAndTool(t, a)
		})
	}
}

func TestClaudeCodeIsWiredInWorktreesThatAreMadeLater(t *testing.T) {
	t.Parallel()
	m := machineFor(t, claudeCode)
	m.Must("setup", claudeCode.target)
	m.Sh("git worktree add -q ../later")
	startUnattended(t, claudeCode, in(m, "later"), false).wantIndexAndTool(t, claudeCode)
	startUnattended(t, claudeCode, m, false, "--worktree=own").wantIndexAndTool(t, claudeCode)
}
