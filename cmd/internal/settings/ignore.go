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
	path := filepath.Join(p.Root, dotDir, ".gitignore")
	if _, err := os.Readlink(path); err == nil {
		return nil // git does not read a linked .gitignore either, and doctor says so
	}
	old, err := read(path)
	if err != nil {
		return err
	}
	text := string(old)
	for _, rule := range []string{identityName, "*.conflict.md"} {
		if slices.Contains(strings.Fields(text), rule) {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += rule + "\n"
	}
	if text == string(old) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(path)))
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
func (p *Project) IdentityIgnored() (bool, error) {
	_, err := git(filepath.Dir(p.IdentityFile()), "check-ignore", "--quiet", "--", identityName)
	if errors.Is(err, errNo) {
		return false, nil
	}
	return err == nil, err
}

// TrackedFiles lists the files of the memory directory that git tracks, relative to it.
func (p *Project) TrackedFiles() ([]string, error) {
	rel, _ := filepath.Rel(p.repo.top, p.Memory)
	out, err := git(p.repo.top, "ls-files", "-z", "--", ":(literal)"+rel)
	var files []string
	for file := range strings.SplitSeq(out, "\x00") {
		if name, ok := strings.CutPrefix(file, rel+"/"); ok {
			files = append(files, name)
		}
	}
	return files, err
}
