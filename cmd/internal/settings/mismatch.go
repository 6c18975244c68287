package settings

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"ohmem/sync"
)

// A Mismatch is a project id that the origins in the store contradict. The zero value is none.
type Mismatch struct {
	sync.OriginMismatch
	ID string // the vault's project id

	vault *Vault
	apart string // an id that the other clones of this origin would be offered too
}

// Found reports whether there is a mismatch.
func (m Mismatch) Found() bool { return m.Foreign || len(m.Projects) > 0 }

// Cause says what was found.
func (m Mismatch) Cause() string {
	var causes []string
	if m.Foreign {
		causes = append(causes, fmt.Sprintf("the notes of project %s in the store came from a repository with another origin: "+
			"forks, and projects that began from one template, have the same root commit", m.ID))
	}
	if len(m.Projects) > 0 {
		causes = append(causes, fmt.Sprintf("the store has notes from this repository's origin as project %s, and this checkout is project %s: "+
			"its root commit was rewritten, or another clone was given an id", strings.Join(m.Projects, " and "), m.ID))
	}
	return strings.Join(causes, "; ")
}

// Remedy gives both ways out: another id, or the present one as the user's choice. Once the vault has
// synced, only a new vault in its place can have another id.
func (m Mismatch) Remedy(synced bool) string {
	choose := func(id string) string { return "`" + m.vault.Command("config", string(ProjectID), id) + "`" }
	goal, other, stay := "keep the projects apart", m.apart, "share the notes"
	if len(m.Projects) > 0 {
		goal, other, stay = "use that project's notes", m.Projects[0], "keep this id"
	}
	change := choose(other)
	if synced {
		i, _, _ := m.vault.identity() // the sync has read it
		change = m.vault.startAfresh(m.vault.accountName(i), other)
	}
	if synced && len(m.Projects) == 0 {
		change += ", and only after that remove from each project the notes that belong to the other"
	}
	return fmt.Sprintf("to %s, run %s; to %s, run %s", goal, change, stay, choose(m.ID))
}

// CheckOrigin asks the store whether the project's id misleads, as far as s allows requests. An error
// may come with what was found before it.
func (v *Vault) CheckOrigin(ctx context.Context, s sync.Settings) (Mismatch, error) {
	origin := v.syncOrigin()
	found, err := s.CheckOrigin(ctx, origin)
	return Mismatch{found, s.Project, v, s.Project[:min(len(s.Project), 12)] + "-" + digest(origin.Name)[:8]}, err
}

func (v *Vault) syncOrigin() sync.Origin {
	i, _, err := v.identity()
	if err != nil {
		return sync.Origin{}
	}
	r, _ := v.loadRecord() // without one, the project is where it was found
	p := v.home.projectAt(cmp.Or(r.Root, v.Root))
	if here, _ := loadIdentity(p.IdentityFile()); here.id != v.ID {
		return sync.Origin{} // what is at that path now may be another project
	}
	return sync.Origin{Name: p.originName(), Chosen: i.idChosen()}
}

func (i identity) idChosen() bool {
	return cmp.Or(os.Getenv("OHMEM_PROJECT_ID"), i.values[ProjectID]) != ""
}

// A Change is what a command is about to set. The zero value is nothing.
type Change struct {
	Key       Key
	Value     string
	SignIn    Account
	MachineOn bool // the machine's switch
}

// FirstSync is Joining for a vault whose project id the user did not choose.
func (v *Vault) FirstSync(c Change) (s sync.Settings, ok bool) {
	if i, err := v.identityAfter(c); err != nil || i.idChosen() {
		return s, false
	}
	return v.Joining(c)
}

// Joining returns the settings that the vault's first sync would have after a change. ok is false
// if the vault has synced already, would still be unable to, or would not use the change's sign-in.
func (v *Vault) Joining(c Change) (s sync.Settings, ok bool) {
	i, err := v.identityAfter(c)
	if err != nil || i.pinned() || !v.switchedOnAfter(i, c) {
		return s, false
	}
	if c.SignIn.Name != "" {
		accounts, _ := v.home.Accounts() // signing in reports a broken file
		if v = v.in(v.home.suppose(with(accounts, c.SignIn))); v.accountName(i) != c.SignIn.Name {
			return s, false
		}
	}
	s.Pattern = i.pattern
	s.Remote, err = v.remote(i)
	if err == nil {
		s.Project, err = v.projectID(i, true)
	}
	return s, err == nil
}

func (v *Vault) identityAfter(c Change) (identity, error) {
	i, err := v.validIdentity()
	if err == nil && c.Key != "" {
		i, err = i.with(func(d *document) { d.set(string(c.Key), c.Value) })
	}
	return i, cmp.Or(err, i.fault)
}

func (v *Vault) switchedOnAfter(i identity, c Change) bool {
	if !c.MachineOn {
		return v.switchedOff(i) == nil
	}
	plugins, err := v.home.Plugins()
	return err == nil && plugins.Enabled("memory") && i.get(Enabled) == "true"
}
