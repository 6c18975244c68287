package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ohmem/cmd/internal/paths"
)

// The steps of a detach that make the vault which is set aside. It is put together under a hidden name,
// so that no command finds half of it.

const lockName = "lock"

func (d *Detachment) aside() *Vault {
	v := d.Vault.home.vault(d.plan.Aside)
	root := filepath.Join(v.home.DetachedDir(), "."+string(v.ID))
	v.Project = &Project{Root: root, Checkout: root, Memory: filepath.Join(root, memoryDir), home: v.home}
	return v
}

// Dir returns the directory that Run has set the vault aside as.
func (d *Detachment) Dir() string {
	r, _ := d.aside().loadRecord()
	return r.Root
}

func (d *Detachment) named() bool { return d.Dir() != "" && !paths.Exists(d.aside().Root) }

// moveHistory leaves what makes the old vault the project's until the detach is finished.
func (d *Detachment) moveHistory() error {
	old := d.Vault
	stays := []string{lockName, detachPlanName, identityName, filepath.Base(old.recordFile())}
	entries, err := os.ReadDir(old.State)
	for _, entry := range entries {
		if err == nil && !slices.Contains(stays, entry.Name()) {
			err = moveOnce(filepath.Join(old.State, entry.Name()), filepath.Join(d.aside().State, entry.Name()))
		}
	}
	return err
}

func (d *Detachment) moveBackups() error { return moveOnce(d.Vault.Backups, d.aside().Backups) }

// waiting is where the notes are between leaving the project and reaching the home.
func (d *Detachment) waiting() string {
	return filepath.Join(filepath.Dir(d.Vault.Memory), "detached-"+string(d.plan.Aside), "memory")
}

// Originals returns where the files have stayed, if the home is on another disk and so has only copies. They are
// never removed: a program that had one open, or stood in their folder, can still save there.
func (d *Detachment) Originals() (dir string, kept bool) {
	return filepath.Dir(d.waiting()), paths.Exists(d.waiting())
}

// takeNotes takes all the files from the project at one moment. What is saved afterwards is the new vault's.
func (d *Detachment) takeNotes() error {
	if paths.Exists(d.aside().Memory) {
		return nil
	}
	if err := write(filepath.Join(filepath.Dir(d.waiting()), ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Vault.Memory, 0o777); err != nil {
		return err
	}
	return moveOnce(d.Vault.Memory, d.waiting())
}

func (d *Detachment) carryNotes() error { return carryOnce(d.waiting(), d.aside().Memory) }

// identifyAside writes out what the vault took from its place: the project's id, and where a relative path starts.
func (d *Detachment) identifyAside() error {
	old, aside := d.Vault, d.aside()
	i, _, err := old.identity()
	if err != nil {
		return err
	}
	project, _ := old.projectID(i, false) // without one, the vault is a project outside git
	i, err = i.with(func(doc *document) {
		doc.set("vault_id", string(aside.ID))
		doc.set(string(Enabled), "false")
		doc.set(string(TrustedKeys), expand(i.values[TrustedKeys], old.Root))
		if !i.pinned() {
			doc.set(string(ProjectID), project)
		}
	})
	if err != nil {
		return err
	}
	return cmp.Or(aside.NoteRules().write(), aside.ignore(), write(aside.IdentityFile(), i.text), write(aside.copyFile(), i.text))
}

// recordAside keeps the placement, since the notes are the very ones that the baselines describe.
func (d *Detachment) recordAside() error {
	old, err := d.Vault.loadRecord()
	if err != nil {
		return err
	}
	aside := d.aside()
	dot := filepath.Join(aside.Root, dotDir)
	return aside.saveRecord(record{
		Root: d.unusedDir(time.Now()), Inode: inode(dot), Born: born(dot), Placement: old.Placement, Origin: origin{Kind: outsideGit},
	})
}

// longestName leaves room for a date and a number within a file system's limit.
const longestName = 200

func (d *Detachment) unusedDir(now time.Time) string {
	name := strings.TrimLeft(filepath.Base(d.Vault.Root), "./")
	if d.Vault.Global() {
		name = GlobalID
	}
	name = cmp.Or(strings.ToValidUTF8(name[:min(len(name), longestName)], ""), "project")
	first := filepath.Join(d.Vault.home.DetachedDir(), name+"-"+now.Format(time.DateOnly))
	dir := first
	for n := 2; paths.Exists(dir); n++ {
		dir = fmt.Sprintf("%s-%d", first, n)
	}
	return dir
}

func (d *Detachment) nameAside() error { return moveOnce(d.aside().Root, d.Dir()) }
