package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

// What a process in a sandbox or a container meets, when it has the project and not the use of its home.
var (
	ErrReadOnlyHome = errors.New("the home is read-only for this process")
	ErrOtherHome    = errors.New("these notes were last used with another home, or their cache was deleted")
)

// InsteadInSandbox is the next step for an agent, which cannot leave its sandbox. Its tool's server runs outside.
const InsteadInSandbox = "an agent can use its `memory` tool instead, or read and edit the files in " + memoryDir + ", which are recorded as usual"

// CheckWritable fails with an ErrReadOnlyHome if the home is in use and this process could not change it.
// A sandbox also hides FUSE and the network, so this is the cause to report first. It writes nothing.
func (h *Home) CheckWritable() error {
	f, err := os.OpenFile(h.lockFile(), os.O_RDWR, 0)
	if err == nil {
		return f.Close()
	}
	if err := h.writeFailure(err); errors.Is(err, ErrReadOnlyHome) {
		return err
	}
	return nil
}

// despiteReadOnlyHome returns the vault that a failed claim would have found, if the project is still
// where the home says. Every commit in the project calls for a claim, only to check the identity file again.
func (p *Project) despiteReadOnlyHome(failure error) (*Vault, error) {
	v, _ := p.unchanged()
	if !errors.Is(failure, ErrReadOnlyHome) || v == nil {
		return nil, failure
	}
	if r, _ := v.loadRecord(); r.Root != p.Root || !r.describes(p.Root) {
		return nil, failure
	}
	return v, p.vouch(true)
}

// CheckWritable fails with an ErrReadOnlyHome if this process could not open the vault's cache.
// It opens a file, because access(2) does not know of every sandbox's rules.
// It also fails if the vault was detached after it was found.
func (v *Vault) CheckWritable() error {
	if v.detached() {
		return hint.With(fmt.Errorf("the notes of %s were detached while this command ran", v.Root), "run this again")
	}
	f, err := os.OpenFile(filepath.Join(v.State, lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		return f.Close()
	}
	if err := v.home.writeFailure(err); errors.Is(err, ErrReadOnlyHome) {
		return hint.With(err, "run `ohmem mount` outside the sandbox or container, and commands in here will use that mount if they may use unix sockets; or allow writes to %s", v.home.Dir)
	}
	return nil // opening the vault fixes or reports anything else
}

// CheckHome fails with an ErrOtherHome if the project names a vault of which this home has no record.
// Finding that vault would give it a new cache, perhaps beside one that is in use. It writes nothing.
func (p *Project) CheckHome() error {
	unknown := p.unknownVault()
	if unknown && paths.Exists(p.home.lockFile()) { // a command that starts a vault names it before it records it
		_ = p.home.locked(func() error { unknown = p.unknownVault(); return nil })
	}
	if !unknown {
		return nil
	}
	return hint.With(fmt.Errorf("%w: %s has no record of them", ErrOtherHome, p.home.Dir),
		"if they are in use outside this container, run ohmem there or set OHARNESS_HOME to that home; otherwise `ohmem sync` or `ohmem mount` starts a new cache here")
}

func (p *Project) unknownVault() bool {
	i, err := loadIdentity(p.IdentityFile())
	return err == nil && i.id != "" && !paths.Exists(p.home.state(i.id))
}

// restartTime is ample for a daemon whose state directory was deleted to notice, and to make it again.
const restartTime = 6 * time.Second

// refuseOthersMount keeps this home from taking up a vault that the daemon of another has mounted.
func (p *Project) refuseOthersMount() error {
	for deadline := time.Now().Add(restartTime); p.unknownVault() && mounted(p.Memory); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return hint.With(fmt.Errorf("%w: they are mounted, and %s has no record of them", ErrOtherHome, p.home.Dir),
				"run this where they were mounted, or set OHARNESS_HOME to that home and share it with this container; the files in %s work as they are", p.Memory)
		}
	}
	return nil
}

// WarnOfNewCache is CheckHome for a command that goes on to find the vault.
func (p *Project) WarnOfNewCache() error {
	if p.CheckHome() == nil || mounted(p.Memory) {
		return nil
	}
	return hint.With(fmt.Errorf("%w, so they get a new cache in %s, without the history that was never published", ErrOtherHome, p.home.Dir),
		"if the other home is still in use, set OHARNESS_HOME to it: one directory of notes must not have two caches")
}
