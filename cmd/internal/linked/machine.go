package linked

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/page"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/unsaved"
)

// A Machine is the vaults of a home, for the page of one project.
type Machine struct{ Own daemon.Client }

// ForPage describes a vault to the page.
func ForPage(c daemon.Client, id settings.VaultID, state string) page.Vault {
	v := page.Vault{ID: string(id), Name: filepath.Base(c.Project.Root), Dir: c.Project.Root, Host: plugin.NewClient(c), Unsaved: unsaved.In(state)}
	if c.Project.Global() {
		v.Name, v.Command = string(settings.GlobalVault), c.Project.Command()
	}
	return v
}

// Vaults lists the project's own vault, its links, and then the others by their paths.
func (m Machine) Vaults() (vaults []page.Vault) {
	known, _ := m.Own.Home.Vaults() // without them, the page still has its own
	links, _ := m.Own.Project.Links()
	rank := map[string]int{m.Own.Project.Root: -len(links) - 1}
	for i, l := range links {
		rank[l.Dir] = i - len(links)
	}
	for _, k := range known {
		project, err := m.Own.Home.Project(k.Root)
		if k.Gone || err != nil {
			continue
		}
		v := ForPage(daemon.Client{Home: m.Own.Home, Project: project}, k.ID, k.State)
		v.Command = project.Command()
		if i := slices.IndexFunc(links, func(l settings.Link) bool { return l.Dir == k.Root }); i >= 0 {
			v.Label = "linked as " + string(links[i].Name) + map[bool]string{true: " (read-only for agents)"}[links[i].ReadOnly]
		}
		vaults = append(vaults, v)
	}
	slices.SortStableFunc(vaults, func(a, b page.Vault) int { return cmp.Compare(rank[a.Dir], rank[b.Dir]) })
	return vaults
}

// Linked asks the vaults that one links for the same view.
func (m Machine) Linked(ctx context.Context, from page.Vault, t plugin.Target) (views []page.LinkedView) {
	project, err := m.Own.Home.Project(from.Dir)
	if err != nil {
		return nil
	}
	links, warnings := linksOf(daemon.Client{Project: project})
	for _, warning := range warnings {
		views = append(views, page.LinkedView{Warning: warning})
	}
	for _, a := range Ask(ctx, m.Own.Home, links, func(ctx context.Context, l settings.Link, c daemon.Client) (page.LinkedView, error) {
		v, err := c.Project.Existing()
		if err != nil {
			return page.LinkedView{}, err
		}
		view, err := plugin.NewClient(c).View(ctx, t)
		return page.LinkedView{ID: string(v.ID), Name: string(l.Name), View: view}, err
	}) {
		if a.Err != nil {
			a.Value = page.LinkedView{Warning: a.Warning()}
		}
		views = append(views, a.Value)
	}
	return views
}
