package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

var (
	memoryKey = path{"autoMemoryDirectory"}
	// formerKey keeps the user's own choice of folder for --undo.
	formerKey = path{"autoMemoryDirectoryBeforeOhmem"}
)

// IsClaudeCode reports whether Run takes the target for ClaudeCode.
func (t Target) IsClaudeCode() bool { return strings.EqualFold(string(t), string(ClaudeCode)) }

// redirectMemory points Claude Code's own memory at the vault, and returns where it was until now.
func (o Options) redirectMemory(d *document) (former string) {
	current := d.get(memoryKey)
	ours := o.isVault(current.text())
	if o.isVault(d.get(formerKey).text()) { // an earlier version took a second path for the user's choice
		d.remove(formerKey)
	}
	if o.Undo {
		allowOnly(d, nil)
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
	dir, rules := o.Project.Memory, []string(nil) // a project has no second path until it has a vault
	if second, ok := o.Project.SecondPath(); ok {
		dir, rules = second.Memory(), linkRules(second, o.Project)
	}
	if current.text() != dir {
		d.set(memoryKey, quote(dir))
	}
	allowOnly(d, rules)
	return former
}

// isVault reports whether setup, of this version or an earlier one, may have written a folder's path.
func (o Options) isVault(dir string) bool {
	_, second := settings.SecondPathOf(dir)
	return second || dir == o.Project.Memory || strings.HasSuffix(dir, "/.oharness/memory")
}

func localSettings(checkout string) string {
	return filepath.Join(checkout, ".claude", "settings.local.json")
}

// UserOfSecondPath returns a settings file, in any of the project's checkouts, that names the vault's second
// path, or "" if none does.
func UserOfSecondPath(p *settings.Project) string {
	if second, ok := p.SecondPath(); ok {
		for _, checkout := range p.Checkouts() {
			if file := localSettings(checkout); memoryIn(file) == second.Memory() {
				return file
			}
		}
	}
	return ""
}

// CheckClaudeMemory fails if Claude Code's own memory was set up for another vault than the project's, as
// it is in a copy of a project, or for the place that an earlier version had the project in.
func CheckClaudeMemory(p *settings.Project) error {
	checkout, dir := p.Checkout, memoryIn(localSettings(p.Checkout))
	if dir == "" {
		checkout, dir = p.Root, memoryIn(localSettings(p.Root))
	}
	own, _ := p.SecondPath()
	if !(Options{Project: p}).isVault(dir) || dir == own.Memory() {
		return nil
	}
	leadsTo := settings.InProject(dir)
	if paths.Resolve(leadsTo) == p.Memory {
		return nil
	}
	if leadsTo != dir {
		dir += ", which leads to " + leadsTo + ","
	}
	return hint.With(fmt.Errorf("the memory directory in Claude Code's settings is %s and not this project's, because the project was copied or moved", dir),
		"run `ohmem setup claude-code` in %s and start Claude Code again", checkout)
}

// claudeMemory finds the folder in which Claude Code keeps this project's memory.
func (o Options) claudeMemory(local string) string {
	home, _ := os.UserHomeDir()
	config := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	chosen := cmp.Or(local, memoryIn(filepath.Join(o.Project.Checkout, ".claude", "settings.json")), memoryIn(filepath.Join(config, "settings.json")))
	if rest, ok := strings.CutPrefix(chosen, "~/"); ok {
		chosen = filepath.Join(home, rest)
	}
	if settings.InProject(chosen) == o.Project.Memory {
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
