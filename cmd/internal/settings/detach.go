package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Detachment sets a project's vault aside, and leaves a new one in its place.
//
// Both get new ids, and the old one is retired. So a process that found the vault earlier cannot open its
// history over the new memory, and a copy of the project from before cannot take on the new vault's pin.
type Detachment struct {
	Vault *Vault // as it was before
	plan  detachPlan
}

// A detachPlan is written to the old state directory before anything moves, and stays there to retire the id.
type detachPlan struct {
	Version   int     `yaml:"version"`
	Aside     VaultID `yaml:"set_aside_as"`
	Successor VaultID `yaml:"successor"`
}

const detachPlanName = "detached.yaml"

// DetachedDir is the folder of the vaults that were set aside.
func (h *Home) DetachedDir() string { return filepath.Join(paths.Resolve(h.Dir), "memory-detached") }

func (v *Vault) planFile() string { return filepath.Join(v.State, detachPlanName) }

// detached reports whether a detach of the vault has begun.
func (v *Vault) detached() bool { return paths.Exists(v.planFile()) }

// SetAside reports whether a detach has left this vault behind.
func (v *Vault) SetAside() bool {
	r, _ := v.loadRecord()
	return v.detached() || paths.Within(r.Root, v.home.DetachedDir())
}

// SetAsideBefore returns the vaults of this project that were set aside.
func (v *Vault) SetAsideBefore() (earlier []Listed) {
	own, _, _ := v.identity() // without it, there is no project id to compare
	project, _ := v.storedProjectID(own)
	list, _ := v.home.List()
	for _, l := range list {
		theirs, _ := l.vault.loadCopy()
		if l.SetAside() && l.vault.ID != v.ID && theirs.givenProjectID() == project {
			earlier = append(earlier, l)
		}
	}
	return earlier
}

func (v *Vault) errUnfinished() error {
	return hint.With(fmt.Errorf("%w: a detach of %s was interrupted; nothing is lost", sync.ErrDecision, v.Root),
		"run `%s` to finish it", v.Command("detach"))
}

func (v *Vault) loadPlan() (detachPlan, error) {
	return new(parsed[detachPlan]).load(v.planFile(), func(text []byte) (plan detachPlan, err error) {
		if _, err := parseDocument(text); err != nil || text == nil {
			return plan, err
		}
		if err := yaml.Unmarshal(text, &plan); err != nil || madeOf(string(plan.Aside), "") && madeOf(string(plan.Successor), "") {
			return plan, err
		}
		return plan, errors.New("it does not name two vaults")
	})
}

// Detachment returns the detach that was interrupted in the project, or else a new one. It fails with
// ErrNoVault as Existing does.
func (p *Project) Detachment() (*Detachment, error) {
	if !p.hasOrHadMemory() {
		return nil, cmp.Or(p.checkNew(), p.noVault())
	}
	v, _, err := p.find()
	if err != nil {
		return nil, err
	}
	vaults, err := p.home.recorded()
	for _, earlier := range vaults {
		if plan, _ := earlier.loadPlan(); plan.Successor == v.ID {
			return &Detachment{p.vault(earlier.ID), plan}, nil
		}
	}
	plan, badPlan := v.loadPlan()
	return &Detachment{v, plan}, cmp.Or(err, badPlan)
}

// Begun reports whether this detach was interrupted, so that Run is all that is left to do.
func (d *Detachment) Begun() bool { return d.plan != detachPlan{} }

// Run does whatever is left of the detach. It fails with sync.ErrLocked while a process has the vault open.
func (d *Detachment) Run() error {
	lock := flock.New(filepath.Join(d.Vault.State, lockName))
	if mine, err := lock.TryLock(); !mine {
		return cmp.Or(err, sync.ErrLocked)
	}
	defer lock.Close()
	if err := d.prepare(); err != nil {
		return err
	}
	err := d.Vault.home.locked(func() error { return takeSteps(d.steps()) })
	if err != nil && d.Begun() {
		return hint.With(fmt.Errorf("the detach is not finished, and nothing is lost: %w", err), "fix the cause, and run `%s` again", d.Vault.Command("detach"))
	}
	return err
}

// prepare switches sync off first, which also stops a version of ohmem that knows nothing of a plan.
func (d *Detachment) prepare() (err error) {
	if d.plan, err = d.Vault.loadPlan(); err != nil || d.Begun() {
		return err
	}
	if _, err := d.Vault.validIdentity(); err != nil {
		return err
	}
	if err := checkMovable(d.Vault.Memory); err != nil {
		return err
	}
	return d.Vault.SetOff(true)
}

// steps returns what is left to do. Each step may be repeated, and a kill may come between any two.
func (d *Detachment) steps() []func() error {
	if i, _ := loadIdentity(d.Vault.IdentityFile()); d.Begun() && i.id == d.plan.Successor {
		return []func() error{d.retire} // the new vault may be in use by now
	}
	steps := []func() error{d.writePlan, d.keepChoices, d.moveHistory, d.moveBackups}
	if !d.Begun() || !d.named() {
		steps = append(steps, d.takeNotes, d.carryNotes, d.identifyAside, d.recordAside, d.nameAside)
	}
	return append(steps, d.emptyMemory, d.passOnSecondPath, d.recordSuccessor, d.installSuccessor, d.retire)
}

func takeSteps(steps []func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *Detachment) writePlan() error {
	if d.Begun() {
		return nil
	}
	plan := detachPlan{formatVersion, VaultID(token()), VaultID(token())}
	text, err := yaml.Marshal(plan)
	if err == nil {
		err = write(d.Vault.planFile(), text)
	}
	if err == nil {
		d.plan = plan
	}
	return err
}
