package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"ohmem/sync/hint"
)

// Vault returns the project's vault, starting one if there is none. It notices that the project
// was moved, copied, cleaned or cloned again, and brings the files up to date. When nothing has
// changed it takes no lock, writes nothing and does not run git.
func (p *Project) Vault() (*Vault, error) {
	v, unfinished, err := p.find()
	if unfinished {
		return nil, v.errUnfinished()
	}
	return v, err
}

// find is Vault for detach, which also takes a vault that it has not finished with.
func (p *Project) find() (v *Vault, unfinished bool, err error) {
	if err := p.home.CheckLocation(); err != nil {
		return nil, false, err
	}
	v, ok := p.unchanged()
	if !ok || v.detached() {
		if err := p.refuseOthersMount(); err != nil {
			return nil, false, err
		}
		err := p.home.locked(func() (err error) { // which waits for a detach that is still at work
			v, err = p.claim()
			unfinished = err == nil && v.detached()
			return err
		})
		if err != nil {
			v, err = p.despiteReadOnlyHome(err)
			return v, false, err
		}
	}
	return v, unfinished, cmp.Or(v.SecondPath().follow(p.Memory), p.linkWorktree())
}

// Existing is Vault for commands that only read. Where there is neither a memory directory nor a
// vault to restore, it writes nothing and returns ErrNoVault.
func (p *Project) Existing() (*Vault, error) {
	if !p.hasOrHadMemory() {
		return nil, cmp.Or(p.checkNew(), p.noVault())
	}
	return p.Vault()
}

// CheckPresent returns ErrNoVault unless the project has a memory directory or an identity file now,
// even if there is a vault to restore. It writes nothing.
func (p *Project) CheckPresent() error {
	if hasMemory(p.Root) {
		return nil
	}
	return p.noVault()
}

func (p *Project) hasOrHadMemory() bool {
	if hasMemory(p.Root) {
		return true
	}
	_, restorable := p.predecessor()
	return restorable
}

// Identified returns nil if the project has an identity file that names a vault, and ErrNoVault if
// it has none. Unlike Existing, it restores nothing.
func (p *Project) Identified() error {
	i, err := loadIdentity(p.IdentityFile())
	if err == nil && i.id == "" {
		return p.noVault()
	}
	return err
}

func (p *Project) noVault() error {
	if p.Global() {
		return hint.With(fmt.Errorf("%w: you have no global notes yet", ErrNoVault), "run `ohmem --global init` to start them")
	}
	return hint.With(fmt.Errorf("%w: %s has no vault", ErrNoVault, p.Root), "run `ohmem init` to start one")
}

func (p *Project) vault(id VaultID) *Vault {
	v := p.home.vault(id)
	v.Project = p
	return v
}

// unchanged returns the vault if all is as the last command left it.
func (p *Project) unchanged() (*Vault, bool) {
	i, err := loadIdentity(p.IdentityFile())
	if err != nil || i.id == "" {
		return nil, false
	}
	v := p.vault(i.id)
	r, _ := v.loadRecord()
	copied, _ := read(v.copyFile())
	v.placement = r.Placement
	return v, r.Root == p.Root && r.describes(p.Root) && r.Checked == p.indexStamp() && bytes.Equal(copied, i.text)
}

// claim works out what has happened to the project. Each case orders its writes so that after a
// crash between any two, the next claim still drops the baselines if it has to.
func (p *Project) claim() (*Vault, error) {
	stamp := p.indexStamp()
	i, err := loadIdentity(p.IdentityFile())
	if err != nil {
		if v, ok := p.predecessor(); ok && mounted(p.Memory) {
			return v, nil // so that it can be unmounted; Settings reports the error
		}
		return nil, err
	}
	if i.id == "" {
		i, err = p.identify(i)
	} else {
		i, err = p.separate(i)
	}
	if err != nil {
		return nil, err
	}
	v := p.vault(i.id)
	return v, v.place(i, stamp)
}

// identify gives an id to a project whose identity file has none or is missing: that of the vault
// that was here before, or a new one.
func (p *Project) identify(i identity) (identity, error) {
	if i.text != nil {
		if err := p.vouch(false); err != nil {
			return i, err
		}
	}
	if err := p.NoteRules().write(); err != nil {
		return i, err
	}
	v, ok := p.predecessor()
	if !ok {
		if err := p.checkNew(); err != nil {
			return i, err
		}
		return p.install(i, VaultID(token()), identity{})
	}
	earlier, err := v.loadCopy()
	if err != nil {
		return i, err
	}
	if r, _ := v.loadRecord(); !mounted(p.Memory) { // a mount has seen every deletion for itself
		r.Placement = token()
		if err := v.saveRecord(r); err != nil {
			return i, err
		}
	}
	if len(i.values) == 0 && i.fault == nil && !i.pinned() {
		i = earlier
	} else if earlier.get(Enabled) == "false" && i.values[Enabled] == "" {
		i, err = i.with(func(d *document) { d.set(string(Enabled), "false") })
		if err != nil {
			return i, err
		}
	}
	return p.install(i, v.ID, earlier)
}

// separate gives a copied project an id of its own.
func (p *Project) separate(i identity) (identity, error) {
	v := p.vault(i.id)
	r, err := v.loadRecord()
	if err != nil {
		return i, err
	}
	if err := p.vouch(r.Root == p.Root); err != nil {
		return i, err
	}
	earlier, err := v.loadCopy()
	if err != nil {
		return i, err
	}
	retired := r.Root == "" && v.detached() // so this is a copy or a backup from before the detach
	if retired || r.Root != "" && r.Root != p.Root && p.isCopyOf(r.Root, i.id) {
		return p.install(i, VaultID(token()), earlier)
	}
	return p.install(i, i.id, earlier)
}

func (p *Project) isCopyOf(root string, id VaultID) bool {
	here, _ := os.Stat(filepath.Join(p.Root, dotDir))
	there, err := os.Stat(filepath.Join(root, dotDir))
	if err == nil && os.SameFile(here, there) {
		return false
	}
	i, err := loadIdentity(filepath.Join(root, dotDir, identityName))
	return err != nil || i.id == id || i.id == "" && mounted(filepath.Join(root, memoryDir))
}

// vouch refuses an identity file that git tracks, and an unfamiliar one if git fails to say.
func (p *Project) vouch(familiar bool) error {
	err := p.checkUntracked()
	switch {
	case errors.Is(err, ErrForeign):
		return err
	case err == nil, familiar, errors.Is(err, exec.ErrNotFound):
		return nil
	}
	return hint.With(fmt.Errorf("cannot tell whether git tracks %s: %w", p.IdentityFile(), err), "%s", gitRemedy(p.Root, err.Error()))
}

// install writes the project's identity file, having first told git to ignore it.
func (p *Project) install(i identity, id VaultID, earlier identity) (identity, error) {
	i, err := i.as(id, earlier)
	if err == nil && p.Global() {
		i, err = i.with(func(d *document) { d.set(globalMark, "true") })
	}
	if err != nil {
		return i, err
	}
	if err := p.ignore(); err != nil {
		return i, err
	}
	return i, write(p.IdentityFile(), i.text)
}

// place records that the vault is at its project.
func (v *Vault) place(i identity, stamp string) error {
	r, err := v.loadRecord()
	if err != nil {
		return err
	}
	if !r.describes(v.Root) {
		r.Placement = token()
	}
	// Finding the root commit can take long, so one that is known is checked again only for a sync.
	if r.Root != v.Root || r.Origin.Kind != wholeHistory && r.Origin.Stamp != v.historyStamp() {
		r.Origin = v.origin()
	}
	dot := filepath.Join(v.Root, dotDir)
	r.Root, r.Inode, r.Born, r.Checked, v.placement = v.Root, inode(dot), born(dot), stamp, r.Placement
	if r.Origin.Kind == outsideGit {
		if err := v.home.nameMachine(); err != nil {
			return err
		}
	}
	if err := write(v.copyFile(), i.text); err != nil {
		return err
	}
	return v.saveRecord(r)
}
