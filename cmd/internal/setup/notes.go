package setup

import (
	"cmp"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"ohmem/sync"
)

// AgentNotes is a folder in which an agent has kept notes of its own.
type AgentNotes struct {
	Dir string
	// Own says that the folder is known to be this project's alone. One that a setting names may serve
	// other projects too, or have been chosen by whoever wrote the repository.
	Own bool
}

// FindNotes returns the folder of an agent's notes for the project, whether or not it is wired by now.
// Codex and OpenCode keep none for a single project.
func FindNotes(target Target, o Options) (notes AgentNotes, found bool) {
	switch target {
	case ClaudeCode:
		notes = o.claudeNotes()
	case Gemini:
		notes = o.geminiNotes()
	}
	return notes, hasNotes(notes.Dir)
}

func (o Options) claudeNotes() AgentNotes {
	text, _ := read(localSettings(o.Project.Checkout))
	d := document{text: text}
	chosen := d.get(memoryKey).text()
	if o.isVault(chosen) {
		chosen = d.get(formerKey).text()
	}
	dir := o.claudeMemory(chosen)
	usual := filepath.Join(userFolder("CLAUDE_CONFIG_DIR", ".claude"), "projects", projectFolder(o.Project.Root), "memory")
	return AgentNotes{dir, dir == usual}
}

// geminiNotes looks the project up in the list in which Gemini CLI gives each folder a short name.
func (o Options) geminiNotes() AgentNotes {
	text, _ := read(geminiUserFile("projects.json"))
	d := document{text: text}
	name := cmp.Or(d.get(path{"projects", o.Project.Checkout}).text(), d.get(path{"projects", o.Project.Root}).text())
	if !filepath.IsLocal(name) {
		return AgentNotes{}
	}
	return AgentNotes{filepath.Join(geminiUserFile("tmp"), name, "memory"), true}
}

// Names yields the path in the folder of each file that an import would take for a note.
func (n AgentNotes) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = fs.WalkDir(os.DirFS(n.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && sync.IsNote(name) && !yield(name) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

func hasNotes(dir string) bool {
	for range (AgentNotes{Dir: dir}).Names() {
		return true
	}
	return false
}
