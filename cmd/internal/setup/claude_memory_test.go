package setup

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"ohmem/cmd/internal/settings"
)

const claudeSettings = "p/.claude/settings.local.json"

// withVault starts the project's vault, and returns its second path.
func (m machine) withVault() settings.SecondPath {
	v, err := m.Project.Vault()
	m.ok(err)
	m.ok(v.SecondPath().Add(v.Memory))
	return v.SecondPath()
}

// in returns the machine as it is in another project, once a command has run there.
func (m machine) in(name string) machine {
	home, err := settings.FindHome()
	m.ok(err)
	m.Project, err = home.Project(m.dir + "/" + name)
	m.ok(err)
	_, err = m.Project.Vault()
	m.ok(err)
	return m
}

// memorySettings returns Claude Code's memory directory, and the rules for editing files.
func (m machine) memorySettings() (dir string, rules []string) {
	var file struct {
		AutoMemoryDirectory string
		Permissions         struct{ Allow []string }
	}
	text, err := os.ReadFile(localSettings(m.Project.Checkout))
	m.ok(err)
	m.ok(json.Unmarshal(text, &file))
	for _, rule := range file.Permissions.Allow {
		if strings.HasPrefix(rule, "Edit(") {
			rules = append(rules, rule)
		}
	}
	return file.AutoMemoryDirectory, rules
}

func TestClaudeIsGivenTheSecondPathUntilUndo(t *testing.T) {
	const own = `{"autoMemoryDirectory": "~/mine", "permissions": {"allow": ["Edit(/docs/**)"]}}`
	m := newMachine(t, map[string]string{claudeSettings: own})
	m.run(ClaudeCode, false) // with no vault, this writes what earlier versions did
	second := m.withVault()
	same(t, m.run(ClaudeCode, false).Import, "")
	dir, rules := m.memorySettings()
	same(t, dir, second.Memory())
	same(t, rules, []string{"Edit(/docs/**)", "Edit(/" + second.Dir() + "/**)", "Edit(/.oharness/memory/**)", "Edit(/" + m.Project.Memory + "/**)"})
	same(t, len(m.run(ClaudeCode, false).Changes), 0)
	same(t, UserOfSecondPath(m.Project), m.dir+"/"+claudeSettings)

	m.run(ClaudeCode, true)
	same(t, m.files()[claudeSettings], own)
	same(t, UserOfSecondPath(m.Project), "")
}

func TestTheSecondPathFollowsAMove(t *testing.T) {
	m := newMachine(t, nil)
	second := m.withVault()
	m.run(ClaudeCode, false)
	m.ok(os.Rename(m.dir+"/p", m.dir+"/q"))
	moved := m.in("q")
	m.ok(CheckClaudeMemory(moved.Project))
	text, err := os.ReadFile(second.Memory() + "/a.md")
	m.ok(err)
	same(t, string(text), "a")
}

func TestACopyIsToldUntilItIsSetUp(t *testing.T) {
	m := newMachine(t, nil)
	original := m.withVault()
	m.run(ClaudeCode, false)
	m.ok(os.CopyFS(m.dir+"/q", os.DirFS(m.dir+"/p")))
	copied := m.in("q")
	if err := CheckClaudeMemory(copied.Project); err == nil || !strings.Contains(err.Error(), m.Project.Memory) {
		t.Errorf("the copy is told %v", err)
	}
	same(t, UserOfSecondPath(copied.Project), "")
	copied.run(ClaudeCode, false)
	m.ok(CheckClaudeMemory(copied.Project))
	_, rules := copied.memorySettings()
	same(t, len(rules), 3)
	same(t, original.Target(), m.Project.Memory)
}

func TestAnEarlierSettingIsReportedOnceTheProjectHasMoved(t *testing.T) {
	m := newMachine(t, nil)
	m.run(ClaudeCode, false)
	m.ok(CheckClaudeMemory(m.Project))
	m.ok(os.Rename(m.dir+"/p", m.dir+"/q"))
	same(t, CheckClaudeMemory(m.in("q").Project) != nil, true)
}
