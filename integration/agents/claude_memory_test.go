//go:build linux

package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// plainClaude is Claude Code with no permission but what setup gave it.
func plainClaude(t *testing.T) agent {
	t.Helper()
	rig.SkipOn(t, notIsolated)
	a := claudeCode
	a.installed(t)
	a.lenient = nil
	return a
}

// ownMemory returns the folder that the machine's settings give Claude Code for its own memory.
func ownMemory(t *testing.T, m *rig.Machine) string {
	t.Helper()
	var settings struct{ AutoMemoryDirectory string }
	text, err := os.ReadFile(filepath.Join(m.Dir, ".claude", "settings.local.json"))
	rig.Check(t, err)
	rig.Check(t, json.Unmarshal(text, &settings))
	return settings.AutoMemoryDirectory
}

func claudeWrite(path, text string) call {
	return call{"Write", arguments{"file_path": path, "content": text}}
}

// remember has Claude Code save a note in its own memory, and returns the first request of that turn.
func remember(t *testing.T, m *rig.Machine, dir, note string) (opening string) {
	t.Helper()
	turn := startTurn(t, plainClaude(t), m)
	if !strings.Contains(turn.opening, dir) {
		t.Errorf("the model is not told of %s", dir)
	}
	turn.do(t, claudeWrite(dir+"/"+note, ourLine))
	turn.end(t)
	return turn.opening
}

func TestClaudeRemembersFromAWorktree(t *testing.T) {
	t.Parallel()
	claude := plainClaude(t)
	here, there := rig.Pair(t, rig.Folder(t))
	here.Write("plan.md", startText)
	here.Mount()
	here.Must("setup", "claude-code")
	rig.Sync(here, there)
	dir := ownMemory(t, here)

	turn := startTurn(t, claude, here, "--allowedTools=Bash", "--worktree", "task")
	turn.do(t, claudeWrite(dir+"/tea.md", ourLine))
	if log := here.Log("tea.md"); len(log) != 1 || log[0].Program != "claude" {
		t.Errorf("the save was recorded as %+v", log)
	}
	turn.do(t, claudeRead(dir+"/plan.md"))
	there.Write("plan.md", startText+theirLine)
	there.Write("MEMORY.md", theirLine) // the session has seen only the placeholder
	rig.Sync(there, here)
	turn.do(t, throughShell(claudeShell).write(dir+"/plan.md", startText+ourLine)[0])
	turn.do(t, claudeWrite(dir+"/MEMORY.md", ourLine))
	turn.end(t)

	here.AwaitStatus(func(s rig.Status) bool { return len(s.Conflicts) == 2 })
	rig.Sync(here, there)
	there.Want(rig.Notes{
		"tea.md":  ourLine,
		"plan.md": startText + theirLine, "plan.conflict.md": startText + ourLine,
		"MEMORY.md": theirLine, "MEMORY.conflict.md": ourLine,
	})
}

func TestClaudeRemembersAfterTheProjectMoves(t *testing.T) {
	t.Parallel()
	plainClaude(t)
	m := rig.NewProject(t).Machine("a")
	move := func(name string) {
		to := filepath.Join(m.Root, name)
		rig.Check(t, os.Rename(m.Dir, to))
		m.Dir = to
	}
	move("shop [v2] (old)")
	m.Must("setup", "claude-code")
	dir := ownMemory(t, m)
	below := *m
	below.Dir = filepath.Join(m.Dir, "docs")
	rig.Check(t, os.Mkdir(below.Dir, 0o755))
	remember(t, &below, dir, "below.md")

	move("store")
	remember(t, m, dir, "unmounted.md")
	m.Mount()
	move("market")
	remember(t, m, dir, "mounted.md")
	m.Want(rig.Notes{"MEMORY.md": "", "below.md": ourLine, "unmounted.md": ourLine, "mounted.md": ourLine})
	if left, _ := filepath.Glob(m.Root + "/s*"); len(left) > 0 {
		t.Errorf("%q was made again", left)
	}
}

func TestClaudeIsWarnedInACopyOfTheProject(t *testing.T) {
	t.Parallel()
	claude := plainClaude(t)
	m := rig.NewProject(t).Machine("a")
	m.Must("setup", "claude-code")
	copied := *m
	copied.Dir = m.Dir + "-copy"
	m.Sh(`cp -a . "$1"`, copied.Dir)

	const warning = "Warning from ohmem"
	turn := startTurn(t, claude, &copied)
	turn.end(t)
	if !strings.Contains(turn.opening, warning) {
		t.Error("the model was not warned of the original's notes")
	}
	copied.Must("setup", "claude-code")
	if strings.Contains(remember(t, &copied, ownMemory(t, &copied), "tea.md"), warning) {
		t.Error("the model is still warned")
	}
	copied.Want(rig.Notes{"MEMORY.md": "", "tea.md": ourLine})
	m.Want(rig.Notes{"MEMORY.md": ""})
}

func TestClaudeMakesUpNoIndexForMachinesToConflictOver(t *testing.T) {
	t.Parallel()
	claude := plainClaude(t)
	project, store := rig.NewProject(t), rig.Folder(t)
	a, b := project.Pair(store)
	for _, m := range []*rig.Machine{a, b} {
		m.Write(m.Name+".md", ourLine) // with a note and no MEMORY.md, it would write a list of links as it starts
		m.Must("setup", "claude-code")
	}
	startTurn(t, claude, b).end(t)
	remember(t, a, ownMemory(t, a), "MEMORY.md")
	rig.Sync(a, b, a)
	for _, m := range []*rig.Machine{a, b} {
		m.Want(rig.Notes{"MEMORY.md": ourLine, "a.md": ourLine, "b.md": ourLine})
	}
	if log := b.Log("MEMORY.md"); slices.ContainsFunc(log, func(r rig.Revision) bool { return r.Size == 0 }) {
		t.Errorf("a placeholder was recorded: %+v", log)
	}
}
