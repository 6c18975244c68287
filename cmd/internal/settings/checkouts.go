package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// owner returns the directory whose memory serves the project at dir: dir itself, its place in
// another checkout of the repository, or a submodule's superproject. A memory that exists comes
// first, then one that was cleaned away and can be restored, and only then a place for a new one.
func (h *Home) owner(dir string) string {
	r := findRepository(dir)
	if r.top == "" || ownsMemory(dir) {
		return dir
	}
	if target, ok := linkedOwner(dir); ok && r.sharesWith(target, dir) && !hasLink(target) {
		return target
	}
	lenders := r.lenders(dir)
	if n := slices.IndexFunc(lenders, ownsMemory); n >= 0 {
		return lenders[n]
	}
	if r.isMain() && !r.isSubmodule() {
		return dir
	}
	recorded := slices.DeleteFunc(h.recordedCheckouts(r, dir), func(root string) bool {
		return root != dir && !slices.Contains(lenders, root) && !findRepository(root).isMain()
	})
	if len(recorded) > 0 {
		return recorded[max(0, slices.IndexFunc(recorded, ownsMemory))]
	}
	main := r.anchor()
	for _, inner := range []repository{r, main} {
		if dir == r.top && inner.isSubmodule() {
			if super := h.ownerAround(inner); hasMemory(super) {
				return super
			}
		}
	}
	if place := r.in(main.top, dir); !r.isMain() && paths.Exists(place) {
		return place
	}
	return dir
}

// ownerAround is owner for the folder that a repository lies in.
func (h *Home) ownerAround(r repository) string { return h.owner(nearestRoot(filepath.Dir(r.top))) }

// in returns what stands for dir in the checkout at top.
func (r repository) in(top, dir string) string {
	return filepath.Join(top, strings.TrimPrefix(dir, r.top))
}

// sharesWith reports whether other is dir's place in a checkout of the same repository.
func (r repository) sharesWith(other, dir string) bool {
	theirs := findRepository(other)
	return theirs.top != "" && theirs.family() == r.family() && r.in(theirs.top, dir) == other
}

// lenders returns the places whose memory dir would use, best first. A linked worktree may be removed
// at any time, so it lends only where there is no main checkout.
func (r repository) lenders(dir string) (places []string) {
	if r.top == "" {
		return nil
	}
	anchor := r.anchor()
	tops := []string{anchor.top}
	if anchor.bare && !r.isMain() {
		tops = append(tops, r.worktrees()...)
	}
	for _, top := range tops {
		places = append(places, r.in(top, dir))
	}
	return places
}

// recordedCheckouts returns dir's places in the checkouts where this home has had a vault, with dir
// first. Git does not record where the main checkout of a separate git directory is.
func (h *Home) recordedCheckouts(r repository, dir string) (roots []string) {
	vaults, _ := h.recorded() // a home that cannot be read is reported when the vault is opened
	for _, v := range vaults {
		switch record, _ := v.loadRecord(); {
		case record.Root == dir:
			roots = slices.Insert(roots, 0, dir)
		case r.sharesWith(record.Root, dir) && !hasLink(record.Root):
			roots = append(roots, record.Root)
		}
	}
	return roots
}

func ownsMemory(root string) bool { return hasMemory(root) && !hasLink(root) }

func hasLink(root string) bool {
	_, ok := linkedOwner(root)
	return ok
}

// linkedOwner returns the project that a link of the kind that linkWorktree makes leads to.
func linkedOwner(root string) (string, bool) {
	target, _ := os.Readlink(filepath.Join(root, memoryDir))
	owner, ok := strings.CutSuffix(target, "/"+memoryDir)
	return paths.Resolve(owner), ok && filepath.IsAbs(owner)
}

// hasStaleLink reports whether root is linked to a project that has since been moved or removed.
func hasStaleLink(root string) bool {
	owner, ok := linkedOwner(root)
	return ok && !paths.Exists(filepath.Join(owner, dotDir))
}

// share moves p to the project whose memory it uses. A link that leads anywhere else is left for
// followLink to judge.
func (p *Project) share() error {
	owner := p.home.owner(p.Root)
	if owner == p.Root {
		return p.checkAttached()
	}
	if hasLink(p.Root) && !hasStaleLink(p.Root) && p.Memory != paths.Resolve(filepath.Join(owner, memoryDir)) {
		return nil
	}
	switch r := p.repo; {
	case r.top == r.dir: // nobody works in a git directory
		p.Checkout = owner
	case r.isSubmodule() && !r.sharesWith(owner, p.Root):
		super, err := p.home.Project(filepath.Dir(r.top))
		if err != nil {
			return err
		}
		p.Checkout = super.Checkout
	}
	p.moveTo(owner)
	return nil
}

// checkAttached refuses to start a second memory in a worktree that has lost the way to the first.
func (p *Project) checkAttached() error {
	if !p.repo.lost() || ownsMemory(p.Root) {
		return nil
	}
	return hint.With(fmt.Errorf("cannot tell which memory %s shares: its git directory %s is gone", p.repo.top, p.repo.dir),
		"if the repository was moved, run `git worktree repair %s` in it; otherwise make %s a folder, to give this checkout its own notes",
		shell.Quote(p.repo.top), filepath.Join(p.Root, memoryDir))
}
