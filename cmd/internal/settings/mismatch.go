package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"ohmem/cmd/internal/shell"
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
	command := func(id string) string {
		return fmt.Sprintf("`ohmem -C %s config project_id %s`", shell.Quote(m.vault.Checkout), shell.Quote(id))
	}
	goal, other, stay := "keep the projects apart", m.apart, "share the notes"
	if len(m.Projects) > 0 {
		goal, other, stay = "use that project's notes", m.Projects[0], "keep this id"
	}
	first, last := "", ""
	if synced && len(m.Projects) == 0 {
		last = ", and only after that remove from each project the notes that belong to the other"
	}
	if synced {
		first = fmt.Sprintf("unmount, delete the `pin` block in %s and give its `vault_id` any new value, then ", m.vault.IdentityFile())
	}
	return fmt.Sprintf("to %s, %srun %s%s; to %s, run %s", goal, first, command(other), last, stay, command(m.ID))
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

// FirstSync returns the settings that the vault's first sync would have after a change. ok is false
// if the vault has synced already, would still be unable to, or would have an id that the user chose.
func (v *Vault) FirstSync(c Change) (s sync.Settings, ok bool) {
	i, err := v.validIdentity()
	if err == nil && c.Key != "" {
		i, err = i.with(func(d *document) { d.set(string(c.Key), c.Value) })
	}
	if err != nil || i.fault != nil || i.pinned() || i.idChosen() || !v.switchedOnAfter(i, c) {
		return s, false
	}
	s.Pattern = i.pattern
	s.Remote, err = v.remote(i)
	if c.SignIn.Name != "" {
		s.Remote, err = v.remoteAfter(i, c.SignIn)
	}
	if err == nil {
		s.Project, err = v.projectID(i, true)
	}
	return s, err == nil
}

func (v *Vault) switchedOnAfter(i identity, c Change) bool {
	if !c.MachineOn {
		return v.switchedOff(i) == nil
	}
	plugins, err := v.home.Plugins()
	return err == nil && plugins.Enabled("memory") && i.get(Enabled) == "true"
}

// remoteAfter returns the remote of a sign-in that is about to be stored, if the vault would use it.
func (v *Vault) remoteAfter(i identity, signIn Account) (sync.Remote, error) {
	present, err := v.account(i)
	if errors.Is(err, sync.ErrSignedOut) && (i.values[AccountName] != "" || !v.Global()) {
		present.Name = cmp.Or(i.values[AccountName], signIn.Name)
	}
	if present.Name != signIn.Name {
		return sync.Remote{}, sync.ErrSignedOut
	}
	r := signIn.Remote
	if i.get(SignedPull) == "true" {
		r.TrustedKeys = v.trustedKeys(i)
	}
	return r, nil
}
