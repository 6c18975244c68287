package settings

import (
	"fmt"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// SecondVault returns a warning if another checkout of the repository has a vault too, as one does
// that was given a memory directory of its own.
func (p *Project) SecondVault() error {
	r := p.repo
	if r.top == "" {
		return nil
	}
	anchor := r.anchor()
	var places []string
	for _, top := range append([]string{anchor.top}, r.worktrees()...) {
		places = append(places, r.in(top, p.Root))
	}
	if anchor.top == anchor.dir {
		places = append(places, p.home.recordedCheckouts(r, p.Root)...)
	}
	n := slices.IndexFunc(places, func(root string) bool {
		return root != p.Root && ownsMemory(root) && paths.Exists(filepath.Join(root, dotDir, identityName))
	})
	if n < 0 {
		return nil
	}
	spare := p.Root
	if r.isMain() || r == anchor {
		spare = places[n]
	}
	err := fmt.Errorf("%s and %s are checkouts of one repository, and each has a memory of its own", p.Root, places[n])
	if tracked, _ := git(spare, "ls-files", "--", memoryDir); tracked != "" {
		return hint.With(err, "that is because git tracks notes; sync both to keep them alike, or untrack the notes as `ohmem doctor` says")
	}
	return hint.With(err, "to join them, unmount the notes of %s, move its %s folder out of the checkout, and run `ohmem import` on the memory folder inside it", spare, dotDir)
}

// NestedVault returns a warning if the project is about to get its first vault although its
// repository lies inside another that has a memory.
func (p *Project) NestedVault() error {
	if p.repo.enclosing().top == "" || hasMemory(p.Root) {
		return nil
	}
	outer := p.home.ownerAround(p.repo)
	if !hasMemory(outer) {
		return nil
	}
	return hint.With(fmt.Errorf("%s is a repository of its own, so its memory is separate from that of %s", p.Root, outer),
		"for the outer project's notes, run `ohmem -C %s COMMAND`", shell.Quote(outer))
}

// AwaitsVault reports whether the project has a memory directory that no command has used yet. Even
// one that only reads will start a vault there.
func (p *Project) AwaitsVault() bool { return hasMemory(p.Root) && !paths.Exists(p.IdentityFile()) }
