package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// ErrGone marks a vault whose project was moved, cleaned or deleted.
var ErrGone = errors.New("the project or its notes are no longer there")

// A Listed is a vault as the home records it. Unlike finding a Vault, listing one writes nothing and
// cannot start or restore it.
type Listed struct {
	Root  string // where the project was last seen
	State string

	vault *Vault
}

// List returns the vaults by their projects' paths. It reads only the home, so no project's disk can block it.
func (h *Home) List() ([]Listed, error) {
	vaults, err := h.recorded()
	var list []Listed
	for _, v := range vaults {
		r, _ := v.loadRecord()
		list = append(list, Listed{r.Root, v.State, v})
	}
	slices.SortStableFunc(list, func(a, b Listed) int { return strings.Compare(a.Root, b.Root) })
	return list, err
}

// Listed returns the project's vault, if the home has a record of it in this very directory.
func (p *Project) Listed() (Listed, bool) {
	i, err := loadIdentity(p.IdentityFile())
	if err != nil || i.id == "" {
		return Listed{}, false
	}
	v := p.vault(i.id)
	r, _ := v.loadRecord()
	return Listed{r.Root, v.State, v}, r.Root == p.Root || r.describes(p.Root)
}

// Memory returns where the notes were last seen.
func (l Listed) Memory() string { return filepath.Join(l.Root, memoryDir) }

// Project returns the project only if it still has this vault and its memory directory, and else ErrGone.
func (l Listed) Project() (*Project, error) {
	i, err := loadIdentity(filepath.Join(l.Root, dotDir, identityName))
	if err != nil {
		return nil, err
	}
	if i.id != l.vault.ID || !paths.Exists(l.Memory()) {
		return nil, ErrGone
	}
	p, err := l.vault.home.Project(l.Memory())
	if err == nil && p.Root != paths.Resolve(l.Root) { // it has come to share another project's memory
		return nil, ErrGone
	}
	return p, err
}

// Stopped is Vault.Stopped.
func (l Listed) Stopped() error { return l.vault.Stopped() }

// SetAside is Vault.SetAside.
func (l Listed) SetAside() bool { return l.vault.SetAside() }

// Off reports whether one of the switches is off.
func (l Listed) Off() bool {
	i, _, _ := l.vault.identity()
	return errors.Is(l.vault.switchedOff(i), sync.ErrOff)
}

// CheckChosen says why a command for every vault must pass this one by, if it must: it is off or signed
// out, or this would be its first sync and nobody has said where that goes.
func (v *Vault) CheckChosen() (reason, err error) {
	s, err := v.Settings()
	if err != nil {
		return nil, err
	}
	if errors.Is(s.Blocked, sync.ErrOff) || errors.Is(s.Blocked, sync.ErrSignedOut) {
		return s.Blocked, nil
	}
	i, err := v.validIdentity()
	const first = "it has never been synced"
	switch {
	case err != nil || i.pinned():
		return nil, err
	case i.values[AccountName] == "":
		reason = fmt.Errorf("%s, and no sign-in is chosen for it", first)
	case os.Getenv("OHMEM_REMOTE") != "" && !v.Global():
		reason = fmt.Errorf("%s, and OHMEM_REMOTE would override its sign-in", first)
	default:
		return nil, nil
	}
	return hint.With(reason, "`ohmem status` says where its notes would go, and `ohmem sync` sends them there"), nil
}
