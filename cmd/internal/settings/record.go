package settings

import (
	"os"
	"path/filepath"
	"strings"

	"syscall"

	"go.yaml.in/yaml/v3"
)

// A record is what the home knows of a vault's project. The zero value is a vault it has not seen.
// Losing it only drops the baselines and the marks for `mount --all`.
type record struct {
	Version    int    `yaml:"version"`
	Root       string `yaml:"path"`
	Inode      uint64 `yaml:"inode"`                           // of .oharness
	Born       int64  `yaml:"born"`                            // likewise
	Placement  string `yaml:"placement"`                       // see sync.Options
	Mounted    bool   `yaml:"mounted"`                         // so `mount --all` mounts it again
	Watched    bool   `yaml:"watched,omitempty"`               // by a `sync --watch` that the user has not ended
	Background bool   `yaml:"watched_in_background,omitempty"` // so `mount --all` starts its watcher again
	Checked    string `yaml:"checked"`                         // the index's stamp when git last did not track the identity file
	Origin     origin `yaml:"origin"`
}

// describes reports whether the baselines were taken in this very directory, and not in one of which
// it is an older copy. Some disks number their inodes anew at each mount, so those count only
// where the path has changed too.
func (r record) describes(root string) bool {
	dot := filepath.Join(root, dotDir)
	if now := born(dot); r.Placement == "" || now != 0 && r.Born != 0 && now != r.Born {
		return false
	}
	return r.Root == root || r.Inode == inode(dot)
}

func parseRecord(text []byte) (record, error) {
	var r record
	if _, err := parseDocument(text); err != nil {
		return r, err
	}
	return r, yaml.Unmarshal(text, &r)
}

func (v *Vault) recordFile() string { return filepath.Join(v.State, "place.yaml") }
func (v *Vault) copyFile() string   { return filepath.Join(v.State, identityName) }

func (v *Vault) loadRecord() (record, error) {
	return loadSpare(&v.record, v.recordFile(), parseRecord)
}

func (v *Vault) loadCopy() (identity, error) { return loadSpare(&v.copy, v.copyFile(), parseIdentity) }

func (v *Vault) saveRecord(r record) error {
	r.Version = formatVersion
	text, err := yaml.Marshal(r)
	if err != nil {
		return err
	}
	return write(v.recordFile(), text)
}

// updateRecord changes the record, unless the state directory has been lost.
func (v *Vault) updateRecord(change func(*record)) error {
	return v.home.locked(func() error {
		r, err := v.loadRecord()
		if err != nil || r.Root == "" {
			return err
		}
		change(&r)
		return v.saveRecord(r)
	})
}

// SetMounted records whether `mount --all` should mount the vault: true on mounting, false when the
// user unmounts, and left alone when the daemon is killed or the machine shuts down.
func (v *Vault) SetMounted(mounted bool) error {
	return v.updateRecord(func(r *record) { r.Mounted, r.Watched, r.Background = mounted, false, false })
}

// Follow tells a daemon's vault where its memory directory is now, after the project was moved
// with the mount in it. It is cheap when nothing has moved.
func (v *Vault) Follow(memory string) error {
	root, ok := strings.CutSuffix(memory, "/"+memoryDir)
	if r, err := v.loadRecord(); err != nil || !ok || r.Root == root {
		return err
	}
	if err := v.SecondPath().follow(memory); err != nil {
		return err
	}
	return v.updateRecord(func(r *record) { r.Root = root })
}

// A Known is a vault that this home has a record of. Home.Project(Root) leads to it, unless it is Gone.
type Known struct {
	ID      VaultID
	Root    string // where the project was last seen
	State   string
	Mounted bool // it was left mounted; see Vault.SetMounted
	Watched bool // it was left with a watcher in the background; see Vault.SetWatchedInBackground
	Gone    bool // Root no longer has its identity file: the project was moved, cleaned or deleted
}

// Vaults is List with a look at each project.
func (h *Home) Vaults() ([]Known, error) {
	list, err := h.List()
	var known []Known
	for _, l := range list {
		r, _ := l.vault.loadRecord()
		i, err := loadIdentity(filepath.Join(l.Root, dotDir, identityName))
		known = append(known, Known{l.vault.ID, l.Root, l.State, r.Mounted, r.Background, err == nil && i.id != l.vault.ID})
	}
	return known, err
}

// recorded returns the vaults that have a record, without their projects.
func (h *Home) recorded() ([]*Vault, error) {
	entries, err := os.ReadDir(h.StatesDir())
	if err != nil && !missing(err) {
		return nil, err
	}
	var vaults []*Vault
	for _, entry := range entries {
		v := h.vault(VaultID(entry.Name()))
		if r, err := v.loadRecord(); err == nil && r.Root != "" {
			vaults = append(vaults, v)
		}
	}
	return vaults, nil
}

func inode(path string) uint64 {
	var st syscall.Stat_t
	if syscall.Stat(path, &st) != nil {
		return 0
	}
	return st.Ino
}
