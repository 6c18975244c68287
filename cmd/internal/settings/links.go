package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// A LinkName is what a project calls a vault that it shows beside its own.
type LinkName string

// The two names that no link can be given.
const (
	OwnVault    LinkName = "project"
	GlobalVault LinkName = GlobalID
)

// A Link lets a project's agents use another vault. It moves no note, and has no bearing on sync.
type Link struct {
	Name     LinkName
	Dir      string // the other vault's project
	ReadOnly bool

	id  VaultID // the vault that was there when it was linked; none for the global one
	off bool    // only the global link, which needs no entry, can be switched off
}

// linksFile is in the state directory, where no repository can put it.
func (v *Vault) linksFile() string { return filepath.Join(v.State, "links.yaml") }

func parseLinks(text []byte) (map[LinkName]*Link, error) {
	if blank(text) {
		return nil, errEmpty
	}
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	links := map[LinkName]*Link{}
	for _, f := range d.fields() {
		if f.key == "version" {
			continue
		}
		parts := strings.Split(f.key, ".")
		if len(parts) != 3 || parts[0] != "links" {
			return nil, f.fail(fmt.Errorf("unknown key %q; a link's keys go under `links:` and its name", f.key))
		}
		name, err := parseLinkName(parts[1])
		if err == nil {
			links[name] = cmp.Or(links[name], &Link{Name: name})
			err = links[name].set(parts[2], strings.TrimSpace(f.value.Value))
		}
		if err != nil {
			return nil, f.fail(err)
		}
	}
	return links, nil
}

func (l *Link) set(key, value string) (err error) {
	switch key {
	case "dir":
		l.Dir = value
	case "vault_id":
		l.id = VaultID(value)
	case "read_only":
		l.ReadOnly, err = parseBool(value)
	case "off":
		l.off, err = parseBool(value)
	default:
		return unknownKey(key, []string{"dir", "vault_id", "read_only", "off"})
	}
	if err != nil {
		return fmt.Errorf("%s cannot be %q: %w", key, value, err)
	}
	return nil
}

// setLink with only a name removes the entry.
func (d *document) setLink(l Link) {
	flag := map[bool]string{true: "true"}
	for _, f := range [][2]string{{"dir", l.Dir}, {"vault_id", string(l.id)}, {"read_only", flag[l.ReadOnly]}, {"off", flag[l.off]}} {
		d.set("links."+string(l.Name)+"."+f[0], f[1])
	}
}

func parseLinkName(text string) (LinkName, error) {
	name := LinkName(strings.ToLower(text))
	switch {
	case !madeOf(text, "_-") || len(text) > 32 || text[0] == '-':
		return "", fmt.Errorf("%q cannot name a link: a name is up to 32 letters, digits, `_` and inner `-`", text)
	case name == OwnVault:
		return "", fmt.Errorf("%q is what the tool calls the project's own notes, so it cannot name a link", text)
	}
	return name, nil
}

// Links returns the project's links: the global vault once there has been one, and then the others by name. It
// starts no vault, and does not look at the linked ones, whose disks may be slow. A project that has
// no vault in this home has none.
func (p *Project) Links() ([]Link, error) {
	if cmp.Or(p.CheckPresent(), p.CheckHome()) != nil {
		return nil, nil //nolint:nilerr // a request to the project's own vault reports it
	}
	v, err := p.Existing()
	if err != nil {
		return nil, nil //nolint:nilerr // likewise
	}
	links, err := v.links()
	return slices.DeleteFunc(links, func(l Link) bool { return l.Name == GlobalVault && !p.home.hasHadGlobal() }), err
}

func (h *Home) hasHadGlobal() bool {
	if hasMemory(h.GlobalRoot()) {
		return true
	}
	list, _ := h.List() // without it, there is no sign of one
	return slices.ContainsFunc(list, func(l Listed) bool { return l.Root == h.GlobalRoot() })
}

// links includes the global vault even if it does not exist yet.
func (v *Vault) links() ([]Link, error) {
	stored, err := new(parsed[map[LinkName]*Link]).load(v.linksFile(), parseLinks)
	if err != nil {
		return nil, err
	}
	global := cmp.Or(stored[GlobalVault], new(Link))
	links := []Link{{Name: GlobalVault, Dir: v.home.GlobalRoot(), ReadOnly: global.ReadOnly, off: global.off || v.Global()}}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if l := *stored[name]; name != GlobalVault {
			l.Dir = expand(l.Dir, v.Root)
			links = append(links, l)
		}
	}
	return slices.DeleteFunc(links, func(l Link) bool { return l.off }), nil
}

// Follow returns the project that a link leads to. It refuses a vault other than the one that was
// linked, which an agent would otherwise read and write unannounced.
func (h *Home) Follow(l Link) (*Project, error) {
	p := h.projectAt(l.Dir)
	if l.Name == GlobalVault && hasMemory(l.Dir) {
		return p, nil
	} else if l.Name == GlobalVault {
		return nil, hint.With(fmt.Errorf("%s no longer exists", l.Dir), "run `%s` to bring the notes back, or `ohmem unlink global`", l.Command("init"))
	}
	again := fmt.Sprintf("`ohmem link %s %s%s`", l.Name, shell.Quote(h.whereNow(l)), map[bool]string{true: " --read-only"}[l.ReadOnly])
	switch i, err := loadIdentity(p.IdentityFile()); {
	case err != nil:
		return nil, err
	case i.id == "":
		return nil, hint.With(fmt.Errorf("there is no vault at %s", l.Dir), "if the project was only cleaned or moved, run %s with its present path; otherwise `ohmem unlink %s`", again, l.Name)
	case i.id != l.id:
		return nil, hint.With(errors.New("another vault has taken its place at "+l.Dir), "run %s to use that one, or `ohmem unlink %s`", again, l.Name)
	}
	return p, nil
}

// whereNow follows a linked vault that was moved, unless another stands in its old place.
func (h *Home) whereNow(l Link) string {
	if r, _ := h.vault(l.id).loadRecord(); r.Root != "" && !hasMemory(l.Dir) {
		return r.Root
	}
	return l.Dir
}
