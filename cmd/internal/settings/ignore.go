package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

// ignore keeps the identity file and the siblings out of git, leaving the user's own rules in place.
func (p *Project) ignore() error {
	own := IgnoreRules{p.ignoreFile(), []string{identityName, "*.conflict.md"}}
	if text, err := read(own.File); err == nil && own.AddTo(string(text)) == string(text) {
		return nil
	}
	return p.rulesFor(own.Lines, []string{"**/" + dotDir + "/" + identityName, "**/" + dotDir + "/**/*.conflict.md"}).write()
}

// rulesFor returns the rules for the project's own ignore file. If git tracks that file, changing it would
// leave a change to commit, so the same rules go in the repository's list, in the form that they take there.
func (p *Project) rulesFor(own, inRepository []string) IgnoreRules {
	// If git cannot say, ignoring a tracked file does no harm.
	if tracked, _ := p.trackedBelow(filepath.Dir(p.ignoreFile())); slices.Contains(tracked, ".gitignore") {
		return IgnoreRules{filepath.Join(p.repo.common, "info", "exclude"), inRepository}
	}
	return IgnoreRules{p.ignoreFile(), own}
}

func (p *Project) ignoreFile() string { return filepath.Join(p.Root, dotDir, ".gitignore") }

// IgnoreRules are lines that one of git's ignore files should have.
type IgnoreRules struct {
	File  string
	Lines []string
}

// AddTo returns a file's text with the lines that it lacks.
func (r IgnoreRules) AddTo(text string) string {
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	for _, rule := range r.Lines {
		if hasRule(text, rule) {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += end
		}
		text += rule + end
	}
	return text
}

func hasRule(text, rule string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == rule
	})
}

func (r IgnoreRules) write() error {
	if _, err := os.Readlink(r.File); err == nil {
		return nil // git does not read a linked .gitignore either, and doctor says so
	}
	old, err := read(r.File)
	text := r.AddTo(string(old))
	if err != nil || text == string(old) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.File), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(r.File, []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(r.File)))
}

// cleanUpTime is ample for git to get from the identity file to the last of the siblings.
const cleanUpTime = 5 * time.Second

// cleaned reports whether the identity file has just been removed. Whatever takes the ignored files
// takes it before the siblings.
func (v *Vault) cleaned() bool {
	r, _ := v.loadRecord() // without one, the project is where it was found
	dir := filepath.Join(cmp.Or(r.Root, v.Root), dotDir)
	info, err := os.Stat(dir)
	return err == nil && time.Since(info.ModTime()).Abs() < cleanUpTime && !paths.Exists(filepath.Join(dir, identityName))
}

// checkUntracked returns an ErrForeign if git tracks the identity file: whoever committed it would
// choose which project's notes arrive here. Any other error means that git could not say.
func (p *Project) checkUntracked() error {
	if !p.InGit() {
		return nil
	}
	tracked, err := git(filepath.Dir(p.IdentityFile()), "ls-files", "--", ":(icase)"+identityName)
	if _, notLink := os.Readlink(p.IdentityFile()); notLink == nil {
		return hint.With(fmt.Errorf("%s is a link: %w", p.IdentityFile(), ErrForeign), "remove the link")
	}
	if tracked != "" {
		return hint.With(fmt.Errorf("%s is tracked by git: %w", p.IdentityFile(), ErrForeign),
			"run `git rm --cached .oharness/identity.local`, and delete the file too unless it is your own")
	}
	return err
}

// IdentityIgnored reports whether git would leave the identity file out of a commit.
func (p *Project) IdentityIgnored() (bool, error) { return p.ignores(identityName) }

// ignores asks git about a path inside .oharness.
func (p *Project) ignores(path string) (bool, error) {
	_, err := git(filepath.Dir(p.ignoreFile()), "check-ignore", "--quiet", "--", path)
	if errors.Is(err, errNo) {
		return false, nil
	}
	return err == nil, err
}
