package setup

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"ohmem/sync"
)

var (
	memoryKey = path{"autoMemoryDirectory"}
	// formerKey keeps the user's own choice of folder for --undo.
	formerKey = path{"autoMemoryDirectoryBeforeOhmem"}
)

// redirectMemory points Claude Code's own memory at the vault, and returns where it was until now.
func (o Options) redirectMemory(d *document) (former string) {
	current := d.get(memoryKey)
	ours := current.text() == o.Project.Memory || strings.HasSuffix(current.text(), "/.oharness/memory")
	if o.Undo {
		if kept := d.get(formerKey); ours && kept.exists() {
			d.set(memoryKey, kept.raw)
		} else if ours {
			d.remove(memoryKey)
		}
		d.remove(formerKey)
		return ""
	}
	if !ours {
		former = o.claudeMemory(current.text())
	}
	if !ours && current.exists() {
		d.set(formerKey, current.raw)
	}
	if current.text() != o.Project.Memory {
		d.set(memoryKey, quote(o.Project.Memory))
	}
	return former
}

// claudeMemory finds the folder in which Claude Code keeps this project's memory.
func (o Options) claudeMemory(local string) string {
	home, _ := os.UserHomeDir()
	config := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	chosen := cmp.Or(local, memoryIn(filepath.Join(o.Project.Checkout, ".claude", "settings.json")), memoryIn(filepath.Join(config, "settings.json")))
	if rest, ok := strings.CutPrefix(chosen, "~/"); ok {
		chosen = filepath.Join(home, rest)
	}
	if chosen == o.Project.Memory {
		return ""
	}
	if filepath.IsAbs(chosen) {
		return chosen
	}
	// A long name is cut and given a hash, so it can be told only if no other starts the same.
	name, longest := projectFolder(cmp.Or(o.Project.GitTop(), o.Project.Root)), 200
	if len(name) > longest {
		if found, _ := fs.Glob(os.DirFS(filepath.Join(config, "projects")), name[:longest]+"*"); len(found) == 1 {
			name = found[0]
		}
	}
	return filepath.Join(config, "projects", name, "memory")
}

func memoryIn(file string) string {
	text, _ := read(file)
	d := document{text: text}
	return d.get(memoryKey).text()
}

// projectFolder is Claude Code's name for a path: a dash for each UTF-16 unit but ASCII letters and digits.
func projectFolder(root string) string {
	var name []byte
	for _, c := range utf16.Encode([]rune(root)) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			c = '-'
		}
		name = append(name, byte(c))
	}
	return string(name)
}

func hasNotes(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && sync.IsNote(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
