package settings

import (
	"os"
	"path/filepath"

	"ohmem/sync"
)

// The steps of a detach that make the project's new vault.

// choiceFiles are those of a state directory that say nothing of where notes go.
var choiceFiles = []string{"settings.yaml", "mount.yaml", "links.yaml"}

func (d *Detachment) successor() *Vault { return d.Vault.vault(d.plan.Successor) }

func (d *Detachment) keepChoices() error {
	for _, name := range choiceFiles {
		text, err := read(filepath.Join(d.Vault.State, name))
		if err == nil && text != nil {
			err = write(filepath.Join(d.successor().State, name), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Detachment) emptyMemory() error {
	if dir, kept := d.Originals(); !kept {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	return os.MkdirAll(d.Vault.Memory, 0o777)
}

func (d *Detachment) passOnSecondPath() error { return d.Vault.passOnSecondPath(d.plan.Successor) }

// recordSuccessor comes before the project names the new vault, so that no command takes that for another home's.
func (d *Detachment) recordSuccessor() error {
	i, _, err := d.Vault.identity()
	if err != nil {
		return err
	}
	i, err = i.with(func(doc *document) {
		doc.set("vault_id", string(d.plan.Successor))
		doc.setPin(sync.Pin{})
		doc.set(string(AccountName), "")
		doc.set(string(ProjectID), "")
		doc.set(string(Enabled), "false")
	})
	if err != nil {
		return err
	}
	return d.successor().place(i, d.Vault.indexStamp())
}

func (d *Detachment) installSuccessor() error {
	i, err := d.successor().loadCopy()
	if err == nil {
		_, err = d.Vault.install(i, d.plan.Successor, identity{})
	}
	return err
}

// retire removes what could restore the old vault. The copy goes first, since the record is what shows
// that the detach is unfinished.
func (d *Detachment) retire() error {
	for _, file := range []string{d.Vault.copyFile(), d.Vault.recordFile()} {
		if err := os.Remove(file); err != nil && !missing(err) {
			return err
		}
	}
	return syncFile(d.Vault.State)
}

// JoinCommands returns the commands that switch on a vault which detach has left. Among several sign-ins the
// user is to choose, or another clone's would be taken, and NAME in the commands stands for that.
func (v *Vault) JoinCommands() (commands []string, choose bool) {
	accounts, _ := v.home.Accounts() // a broken file is reported when sync is switched on
	if len(accounts) > 1 || v.Global() {
		return v.joinCommands("NAME", ""), true
	}
	return v.joinCommands("", ""), false
}

// Unbound reports whether the vault's settings are those that a detach leaves.
func (v *Vault) Unbound() bool {
	i, err := v.validIdentity()
	return err == nil && !i.pinned() && i.values[AccountName] == "" && i.values[ProjectID] == "" && i.get(Enabled) == "false"
}
