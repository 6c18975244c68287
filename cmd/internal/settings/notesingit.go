package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/lazy"
	"ohmem/sync"
)

// KeepInGit is the line of .oharness/.gitignore by which the user says that git may have the notes.
const KeepInGit = "!/memory/"

var keepInGit = lazy.Regexp(`(?m)^\x{feff}?!/?memory(/|/\*\*?)?\s*$`)

// NotesKeptInGit reports whether the user has said that git may have the notes.
func (p *Project) NotesKeptInGit() bool {
	text, _ := read(p.ignoreFile()) // git cannot read it either
	return keepInGit().Match(text)
}

// NoteRules returns the rules that keep `git add`, `git stash -u` and `git clean` away from the notes, unless
// the project keeps its notes in git. The ignore file ignores itself, or a stash would take it, and the rules
// with it. In the repository's own list, the rule also covers the worktrees' links.
func (p *Project) NoteRules() IgnoreRules {
	own, inRepository := []string{"/.gitignore", "/memory/"}, []string{"**/" + memoryDir}
	if tracked, _ := p.TrackedFiles(); p.NotesKeptInGit() || slices.ContainsFunc(tracked, sync.IsNote) {
		own, inRepository = own[:1], nil
	}
	return p.rulesFor(own, inRepository)
}

// NotesIgnored reports whether git would leave a new note alone.
func (p *Project) NotesIgnored() (bool, error) {
	return p.ignores(filepath.Base(memoryDir) + "/a new note.md")
}

// TrackedFiles lists the files of the memory directory that git tracks, relative to it.
func (p *Project) TrackedFiles() ([]string, error) { return p.trackedBelow(p.Memory) }

func (p *Project) trackedBelow(dir string) (files []string, err error) {
	if !p.InGit() {
		return nil, nil
	}
	rel, _ := filepath.Rel(p.repo.top, dir)
	out, err := git(p.repo.top, "ls-files", "-z", "--", ":(literal)"+rel)
	for file := range strings.SplitSeq(out, "\x00") {
		if name, ok := strings.CutPrefix(file, rel+"/"); ok {
			files = append(files, name)
		}
	}
	return files, err
}
