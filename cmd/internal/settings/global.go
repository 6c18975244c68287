package settings

import (
	"fmt"
	"path/filepath"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// GlobalID is the project id of the global vault, which holds a user's notes for every project.
const GlobalID = "global"

// globalMark is a key in the global vault's identity.local. An earlier version would sync that vault with any
// sign-in, but stops at a key that it does not know.
const globalMark = "global"

const globalDir = "memory-global"

// GlobalRoot is the directory that stands as the global vault's project. It may not exist yet.
func (h *Home) GlobalRoot() string { return filepath.Join(paths.Resolve(h.Dir), globalDir) }

// Global reports whether this is the project of the global vault.
func (p *Project) Global() bool {
	return filepath.Base(p.Root) == globalDir && p.Root == p.home.GlobalRoot() // the name spares each poll following links
}

// repositoryOf keeps the global vault out of a repository that the home lies in, such as one of dotfiles.
func (h *Home) repositoryOf(root string) repository {
	if root == h.GlobalRoot() {
		return repository{}
	}
	return findRepository(root)
}

// globalAccount returns only a sign-in that the user has named for the global vault. The only one that is
// stored, or the environment's, may be an employer's.
func (h *Home) globalAccount(name string) (Account, error) {
	if name != "" {
		return h.accountNamed(name)
	}
	err := fmt.Errorf("%w: no sign-in is chosen for your global notes, so they stay on this machine", sync.ErrSignedOut)
	accounts, _ := h.Accounts() // a broken file is reported once a sign-in is chosen
	switch len(accounts) {
	case 0:
		return Account{}, hint.With(err, "run `ohmem login URL --user NAME`, then `ohmem --global config account %s`", DefaultAccount)
	case 1:
		return Account{}, hint.With(err, "if %s is your own, run `ohmem --global config account %s`", accounts[0].Remote.URL, accounts[0].Name)
	}
	return Account{}, hint.With(err, "run `ohmem --global config account NAME` with one of %s", names(accounts))
}
