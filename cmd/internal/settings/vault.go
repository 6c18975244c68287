package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	gosync "sync"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Vault is the settings of one memory directory. Its methods read the files as they are now, and
// are safe for concurrent use.
type Vault struct {
	*Project // as it was when the vault was found

	ID      VaultID
	State   string // the state directory; this package uses identity.local, place.yaml and settings.yaml in it
	Backups string

	placement string
	*vaultFiles
}

// DamagedCaches returns the folders of the caches that were set aside.
func (v *Vault) DamagedCaches() (dirs []string) {
	entries, _ := os.ReadDir(v.State) // if it cannot be read, the vault cannot be opened either
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "cache.damaged") {
			dirs = append(dirs, filepath.Join(v.State, entry.Name()))
		}
	}
	return dirs
}

// vaultFiles is what a home remembers of one vault's files, to spare parsing them again.
type vaultFiles struct {
	own, copy   parsed[identity]
	record      parsed[record]
	preferences parsed[values]

	userName, tabledBranch remembered[string]
	worktreeTops           remembered[[]string]

	mu      gosync.Mutex
	derived origin // the latest that git gave
	store   string // the last URL that checkStore passed
}

func (h *Home) vault(id VaultID) *Vault {
	files, _ := h.vaults.LoadOrStore(id, new(vaultFiles))
	return &Vault{
		Project: &Project{home: h}, vaultFiles: files.(*vaultFiles),
		ID: id, State: h.state(id), Backups: filepath.Join(h.Dir, "memory-backups", string(id)),
	}
}

// Options returns everything that sync.Open needs, but for the log.
func (v *Vault) Options() sync.Options {
	return sync.Options{
		Dir: v.Memory, State: v.State, Backups: v.Backups, Machine: hostname(), Placement: v.placement,
		Belongs: v.Belongs, Cleaned: v.cleaned, Settings: v.Settings, SetPin: v.setPin,
		Origin: v.labelledOrigin, Authorship: v.authorship,
	}
}

// Belongs reports whether a command at the vault's first path would find this vault, and not that of
// another project which has been put there.
func (v *Vault) Belongs() bool {
	p := v.home.projectAt(v.Root)
	if i, err := loadIdentity(p.IdentityFile()); err != nil || i.id != "" {
		return err == nil && i.id == v.ID
	}
	earlier, ok := p.predecessor()
	return ok && earlier.ID == v.ID
}

// Settings says whether and where the vault may sync now. It reads a few small files, and parses
// them or runs git only after they changed. An error means that a settings file is wrong.
//
// While sync is blocked, Remote, Project and Pin are still filled in as far as they are known.
func (v *Vault) Settings() (sync.Settings, error) {
	i, err := v.validIdentity()
	if err != nil {
		return sync.Settings{}, err
	}
	preferences, err := v.loadPreferences()
	if err != nil {
		return sync.Settings{}, err
	}
	s := sync.Settings{
		Pin: i.pin, Pattern: i.pattern, ManualPush: i.get(AutoPush) == "false", AutoMerge: i.get(Merge) == "auto",
		Anonymous: preferences.get(Attribution) == "false", Guide: v,
	}
	off := v.switchedOff(i)
	if off != nil && !errors.Is(off, sync.ErrOff) {
		return s, off
	}
	var noRemote, noProject error
	s.Remote, noRemote = v.remote(i)
	s.Project, noProject = v.projectID(i, off == nil && noRemote == nil)
	s.Blocked = cmp.Or(off, noRemote, noProject)
	if s.Blocked == nil || off != nil || waits(s.Blocked) {
		return s, nil
	}
	return s, s.Blocked
}

// waits reports whether err is a step that the user has yet to take, rather than a mistake in a file.
func waits(err error) bool {
	return errors.Is(err, sync.ErrSignedOut) || errors.Is(err, sync.ErrDecision)
}

// switchedOff returns a sync.ErrOff for any of the three switches, or what is wrong with their files.
func (v *Vault) switchedOff(i identity) error {
	err := v.home.switchedOff()
	if err == nil && i.get(Enabled) == "false" {
		return hint.With(fmt.Errorf("%w for this vault", sync.ErrOff), "run `ohmem sync on`")
	}
	return err
}

func (v *Vault) remote(i identity) (sync.Remote, error) {
	a, err := v.account(i)
	if err != nil {
		return sync.Remote{}, err
	}
	r := a.Remote
	r.ReadOnly = r.ReadOnly || i.get(Role) == "read-only"
	if i.get(SignedPull) == "true" {
		r.TrustedKeys = v.trustedKeys(i)
	}
	v.mu.Lock() // checking follows links on the store's disk, which may be slow, so it is done once
	defer v.mu.Unlock()
	if v.store != r.URL {
		if err := checkStore(r); err != nil {
			return r, fmt.Errorf("%w: %w", sync.ErrDecision, err)
		}
		v.store = r.URL
	}
	return r, nil
}

func (v *Vault) trustedKeys(i identity) string {
	return cmp.Or(expand(i.values[TrustedKeys], v.Root), filepath.Join(v.home.Dir, "trusted_keys"))
}

// projectID returns the id under which the vault syncs. Unless exact, it may be one that git gave
// before the repository last changed.
func (v *Vault) projectID(i identity, exact bool) (string, error) {
	if id := os.Getenv("OHMEM_PROJECT_ID"); id != "" && !v.Global() {
		if _, err := projectID(id); err != nil {
			return "", hint.With(fmt.Errorf("%w: OHMEM_PROJECT_ID cannot be %q: %w", sync.ErrDecision, id, err), "set it to another id")
		}
		return id, nil
	}
	if !exact || i.givenProjectID() != "" {
		return v.storedProjectID(i)
	}
	r, err := v.loadRecord()
	if err != nil {
		return "", err
	}
	root := cmp.Or(r.Root, v.Root)
	return v.currentOrigin(root, r.Origin).projectID(v.home, root)
}

func (i identity) givenProjectID() string { return cmp.Or(i.values[ProjectID], i.pin.Project) }

func (v *Vault) storedProjectID(i identity) (string, error) {
	if id := i.givenProjectID(); id != "" {
		return projectID(id)
	}
	r, err := v.loadRecord()
	if err != nil {
		return "", err
	}
	return r.Origin.projectID(v.home, r.Root)
}

// currentOrigin asks git once for each change to the repository at root.
func (v *Vault) currentOrigin(root string, recorded origin) origin {
	p := &Project{Root: root, repo: v.home.repositoryOf(root)}
	stamp := p.historyStamp()
	if recorded.Stamp == stamp && recorded.Kind != unreadable || !paths.Exists(filepath.Join(root, dotDir, identityName)) {
		return recorded // a project that has gone is not thereby outside git
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.derived.Stamp != stamp {
		v.derived = p.origin()
		_ = v.updateRecord(func(r *record) { r.Origin = v.derived }) // it only spares the next command the work
	}
	return v.derived
}

// identity returns what the vault's identity file says, and its path. While the project is away, or
// the file is gone or another vault's, the copy stands in.
func (v *Vault) identity() (identity, string, error) {
	r, err := v.loadRecord()
	if err != nil {
		return identity{}, "", err
	}
	copied, err := v.loadCopy()
	if err != nil {
		return identity{}, "", err
	}
	path := filepath.Join(cmp.Or(r.Root, v.Root), dotDir, identityName)
	i, err := v.own.load(path, parseIdentity)
	switch {
	case err != nil:
		return i, path, err
	case i.id == v.ID:
		i, err = i.as(v.ID, copied)
		return i, path, err
	case copied.id == v.ID:
		return copied, v.copyFile(), nil
	}
	return i, path, hint.With(fmt.Errorf("%s and its copy are gone", path), "run `ohmem unmount`, then `ohmem mount`")
}

// validIdentity also carries an edit by hand over to the copy, before a `git clean` can take it.
func (v *Vault) validIdentity() (identity, error) {
	i, path, err := v.identity()
	if err != nil {
		return i, err
	}
	if i.fault != nil {
		return i, inFile(path, i.fault)
	}
	if copied := v.copy.last.Load(); copied != nil && !bytes.Equal(copied.text, i.text) {
		_ = v.change(func(i identity) (identity, error) { return i, nil }) // the next command tries again
	}
	return i, nil
}
