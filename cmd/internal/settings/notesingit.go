package settings

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ohmem/sync"
)

// KeepInGit is the line of .oharness/.gitignore by which the user says that git may have the notes.
const KeepInGit = "!/memory/"

var keepInGit = regexp.MustCompile(`(?m)^\x{feff}?!/?memory(/|/\*\*?)?\s*$`)

// NotesKeptInGit reports whether the user has said that git may have the notes.
func (p *Project) NotesKeptInGit() bool {
	text, _ := read(p.ignoreFile()) // git cannot read it either
	return keepInGit.Match(text)
}

// NoteRules returns the rules that keep `git add`, `git stash -u` and `git clean` away from the notes, unless
// the project keeps its notes in git. The ignore file ignores itself, or a stash would take it, and the rules
// with it. If git tracks that file, changing it would leave a change to commit, so they go in the
// repository's own list, where the rule also covers the worktrees' links.
func (p *Project) NoteRules() IgnoreRules {
	tracked, _ := p.trackedBelow(filepath.Dir(p.ignoreFile())) // if git cannot say, ignoring a tracked file does no harm
	own, shared := []string{"/.gitignore", "/memory/"}, []string{"**/" + memoryDir}
	if p.NotesKeptInGit() || slices.ContainsFunc(tracked, isTrackedNote) {
		own, shared = own[:1], nil
	}
	if slices.Contains(tracked, ".gitignore") {
		return IgnoreRules{filepath.Join(p.repo.common, "info", "exclude"), shared}
	}
	return IgnoreRules{p.ignoreFile(), own}
}

func isTrackedNote(file string) bool {
	name, inside := strings.CutPrefix(file, filepath.Base(memoryDir)+"/")
	return inside && sync.IsNote(name)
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
