package setup

import "testing"

func TestAFolderThatASettingNamesIsNotTakenForTheProjectsOwn(t *testing.T) {
	for _, file := range []string{".claude/settings.json", "p/.claude/settings.json", "p/.claude/settings.local.json"} {
		m := newMachine(t, map[string]string{file: `{"autoMemoryDirectory": "~/diary"}`, "diary/monday.md": "private"})
		for _, when := range []string{"before", "after"} {
			if notes, found := FindNotes(ClaudeCode, m.Options); !found || notes != (AgentNotes{Dir: m.dir + "/diary"}) {
				t.Errorf("with %s, %s setup, it found %+v", file, when, notes)
			}
			m.run(ClaudeCode, false)
		}
	}
}

func TestGeminisNotesForAnotherProjectAreNotFound(t *testing.T) {
	m := newMachine(t, map[string]string{
		".gemini/projects.json": `{"projects": {"/elsewhere/p": "p"}}`, ".gemini/tmp/p/memory/MEMORY.md": "theirs",
	})
	if notes, found := FindNotes(Gemini, m.Options); found {
		t.Errorf("it found %+v", notes)
	}
}
