package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/sync/hint"
)

// maxLinks, beside the global one, leaves each vault a useful part of the index.
const maxLinks = 5

// Link adds a link to the vault of dir, or changes the link of that name. The global vault needs no dir.
func (v *Vault) Link(name, dir string, readOnly bool) (Link, error) {
	l, target, err := v.newLink(name, dir)
	if err != nil {
		return l, err
	}
	l.ReadOnly = readOnly
	return l, v.home.locked(func() error {
		if err := cmp.Or(v.checkRoomFor(l), v.checkCycle(l, target)); err != nil {
			return err
		}
		return v.storeLink(l)
	})
}

// storeLink is for a caller that holds the lock.
func (v *Vault) storeLink(l Link) error {
	if l.Name == GlobalVault {
		l.Dir, l.id = "", ""
	}
	return editFile(v.linksFile(), func(d *document) error { d.setLink(l); return nil })
}

func (v *Vault) newLink(text, dir string) (Link, *Vault, error) {
	name, err := parseLinkName(text)
	if err == nil && dir == "" && name != GlobalVault {
		err = fmt.Errorf("the directory of the vault to link as %s is missing", name)
	}
	if err != nil {
		return Link{}, nil, usage{err}
	}
	p, err := v.home.Project(cmp.Or(dir, v.home.GlobalRoot()))
	switch {
	case err != nil:
		return Link{}, nil, err
	case p.Global() != (name == GlobalVault):
		return Link{}, nil, usage{hint.With(errors.New("the link name global is reserved for your global notes, and they cannot be linked under another name"), "run `ohmem link global`, or choose another name")}
	case !p.Global() && !p.hasOrHadMemory():
		return Link{}, nil, hint.With(fmt.Errorf("%w: %s has no vault", ErrNoVault, p.Root),
			"start one with `%s`, or fetch one from a store with `ohmem clone`", p.Command("init"))
	}
	target, err := p.Existing()
	if err != nil {
		return Link{}, nil, err
	}
	return Link{Name: name, Dir: target.Root, id: target.ID}, target, nil
}

// checkRoomFor also refuses a second name for one vault, by which a read-only link could be got round.
func (v *Vault) checkRoomFor(l Link) error {
	links, err := v.links()
	others := slices.DeleteFunc(links, func(other Link) bool { return other.Name == l.Name || other.Name == GlobalVault })
	if i := slices.IndexFunc(others, func(other Link) bool { return other.id == l.id }); i >= 0 {
		return hint.With(fmt.Errorf("that vault is already linked as %s", others[i].Name), "to rename the link, first run `ohmem unlink %s`", others[i].Name)
	}
	if len(others) >= maxLinks && l.Name != GlobalVault {
		return hint.With(fmt.Errorf("a project can have %d links besides the global one", maxLinks), "remove one with `ohmem unlink NAME`")
	}
	return err
}

func (v *Vault) checkCycle(l Link, target *Vault) error {
	if target.ID == v.ID {
		return hint.With(fmt.Errorf("%s is this project's own vault", target.Root), "name the directory of another vault")
	}
	way := v.wayFrom(target, map[VaultID]bool{})
	if way == nil {
		return nil
	}
	steps := []string{v.Root, l.Dir}
	for _, step := range way {
		steps = append(steps, step.Dir)
	}
	return hint.With(fmt.Errorf("that would make a cycle of links: %s", strings.Join(steps, " -> ")),
		"first run `%s`", l.Command("unlink", string(way[0].Name)))
}

// wayFrom returns the links that lead from another vault to v, or nil. A broken link leads nowhere.
func (v *Vault) wayFrom(from *Vault, passed map[VaultID]bool) []Link {
	passed[from.ID] = true
	links, _ := from.links()
	for _, l := range links {
		p := v.home.projectAt(l.Dir)
		switch i, _ := loadIdentity(p.IdentityFile()); {
		case i.id == "" || l.Name != GlobalVault && i.id != l.id:
		case i.id == v.ID:
			return []Link{l}
		case !passed[i.id]:
			if rest := v.wayFrom(p.vault(i.id), passed); rest != nil {
				return append([]Link{l}, rest...)
			}
		}
	}
	return nil
}

// Unlink removes a link. For the global vault that lasts, even if there is none yet.
func (v *Vault) Unlink(text string) error {
	name, err := parseLinkName(text)
	if err != nil {
		return usage{err}
	}
	links, err := v.links()
	if err != nil {
		return err
	}
	if name != GlobalVault && !slices.ContainsFunc(links, func(l Link) bool { return l.Name == name }) {
		return hint.With(fmt.Errorf("this project has no link called %s", name), "`ohmem link` lists the links")
	}
	return v.home.locked(func() error { return v.storeLink(Link{Name: name, off: name == GlobalVault}) })
}
