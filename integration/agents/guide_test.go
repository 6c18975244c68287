//go:build linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestANewcomerFollowsTheGuideOnOneComputer(t *testing.T) {
	t.Parallel()
	computer := newcomersComputer(t, "computer")
	followGuide(t, computer, computer, strings.NewReplacer())
}

func TestANewcomerFollowsTheGuideOnTwoComputers(t *testing.T) {
	t.Parallel()
	laptop, desktop := newcomersComputer(t, "laptop"), newcomersComputer(t, "desktop")
	followGuide(t, laptop, desktop, strings.NewReplacer(
		"file://$HOME/ohmem-tour/store", rig.Folder(t).URL,
		"git clone -q ~/", "git clone -q "+laptop.Root+"/",
	))
}

// newcomersComputer has git set up, and Claude Code on its PATH for `ohmem init` to find.
func newcomersComputer(t *testing.T, name string) *rig.Machine {
	t.Helper()
	program, bin := plainClaude(t).installed(t), t.TempDir()
	rig.NeedFUSE(t)
	rig.Check(t, os.Symlink(program, filepath.Join(bin, "claude")))
	m := rig.NewProject(t).Machine(name)
	m.Env = []string{"PATH=" + m.Bin + ":" + bin + ":" + os.Getenv("PATH")}
	m.Sh("git config --global user.name Ada; git config --global init.defaultBranch main")
	return m
}

// followGuide types the guide's commands, with only the given paths and the ids changed.
func followGuide(t *testing.T, laptop, desktop *rig.Machine, paths *strings.Replacer) {
	ids, steps := realIDs{}, readGuide(t)
	terminals := map[string]guideTerminal{
		"laptop":  {laptop, laptop.Shell(t), paths, ids},
		"desktop": {desktop, desktop.Shell(t), paths, ids},
	}
	follow := func(steps []guideStep) {
		for _, step := range steps {
			for _, name := range step.terminals {
				terminals[name].follow(t, step)
			}
		}
	}
	removal := len(steps) - 1
	follow(steps[:removal])
	for _, terminal := range terminals {
		terminal.wantPlainNotes(t)
	}
	follow(steps[removal:])
	for _, m := range []*rig.Machine{laptop, desktop} {
		if left := m.Sh(`cd; find . -maxdepth 1 -name ohmem-tour -o -name .oharness; grep -s '"ohmem"' .claude.json || true`); left != "" {
			t.Errorf("the guide leaves this on the %s:\n%s", m.Name, left)
		}
	}
}

// A guideTerminal is one of the two in which the reader types.
type guideTerminal struct {
	computer *rig.Machine
	shell    *rig.Shell
	paths    *strings.Replacer
	ids      realIDs
}

func (g guideTerminal) follow(t *testing.T, step guideStep) {
	t.Helper()
	for i, written := range step.commands {
		command := g.paths.Replace(g.ids.in(written))
		switch {
		case strings.HasPrefix(command, "claude "):
			g.askClaude(t, command)
		case i < len(step.commands)-1 || step.output == "":
			g.shell.Run(t, command)
		case strings.HasPrefix(command, "cat "): // the one command that the guide says to repeat
			rig.Eventually(t, func() error { return g.ids.match(step.output, g.shell.Run(t, command+" || true")) })
		default:
			rig.Check(t, g.ids.match(step.output, g.shell.Run(t, command)))
		}
	}
}

// project is the machine as the commands typed so far have left it.
func (g guideTerminal) project(t *testing.T) *rig.Machine {
	t.Helper()
	m := *g.computer
	m.Dir, m.Home, _ = strings.Cut(g.shell.Run(t, `printf '%s\n%s' "$PWD" "$OHARNESS_HOME"`), "\n")
	return &m
}

// askClaude runs the real Claude Code with the command's arguments, and plays a model that does as asked.
func (g guideTerminal) askClaude(t *testing.T, command string) {
	t.Helper()
	claude := plainClaude(t)
	words := g.shell.Run(t, `printf '%s\n' `+command)
	claude.oneTurn = strings.Split(strings.TrimSpace(words), "\n")[1:]
	prompt := claude.oneTurn[len(claude.oneTurn)-1]
	_, line, _ := strings.Cut(prompt, "append to plan.md: ")

	turn := startTurn(t, claude, g.project(t))
	for _, phrase := range []string{prompt, "- plan.md: "} {
		if !strings.Contains(turn.opening, phrase) {
			t.Errorf("%q did not reach the model", phrase)
		}
	}
	turn.do(t, claude.memory(arguments{"action": "append", "path": "plan.md", "content": line}))
	turn.end(t)
}

// wantPlainNotes checks how the guide ends: nothing runs, the conflict is gone, and history has every version.
func (g guideTerminal) wantPlainNotes(t *testing.T) {
	t.Helper()
	m := g.project(t)
	rig.Until(t, "the mounts have ended", func() bool {
		return !m.Mounted() && len(m.Processes("daemon"))+len(m.Processes("guard")) == 0
	})
	m.Want(rig.Notes{"plan.md": "- Release on Tuesday.\n- Run the tests first.\n"})
	history := m.Must("log", "--patch", "plan.md")
	for _, line := range []string{"+- Release on Monday.", "+- Skip the tests when in a hurry."} {
		if !strings.Contains(history, line) {
			t.Errorf("%q is not in the history:\n%s", line, history)
		}
	}
}
