package page

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// vaultsPath begins the addresses of every vault but the first.
const vaultsPath = "_vaults/"

// A Vault is one that the page can switch to.
type Vault struct {
	ID      string // a part of its addresses
	Name    string
	Dir     string // tells two of one name apart
	Label   string // how the first vault's project links it, if it does
	Command string // how the commands that the page quotes must start, if not with ohmem alone
	Host    *plugin.Client
	Unsaved unsaved.Folder // where typed text is kept until it is saved
}

// A Machine knows the vaults as they are now.
type Machine interface {
	// Vaults lists them in the order of the switch.
	Vaults() []Vault
	// Linked asks the vaults that one links for the same view.
	Linked(ctx context.Context, from Vault, t plugin.Target) []LinkedView
}

// A LinkedView is a view of a linked vault, or a warning of why there is none.
type LinkedView struct {
	ID, Name string
	View     plugin.View
	Warning  string
}

// sites gives each vault a site of its own under an address of its own, so that a form always goes to
// the vault that it was shown for, whatever another tab has switched to.
type sites struct {
	running context.Context
	root    string
	first   Vault
	machine Machine // nil if there is only the first

	made sync.Map // of http.Handler by place
}

// A place names a site. A vault that has moved gets a new one.
type place struct{ id, dir string }

func newSites(running context.Context, root string, first Vault, machine Machine) http.Handler {
	s := &sites{running: running, root: root, first: first, machine: machine}
	mux := http.NewServeMux()
	mux.Handle("/", s.siteOf(first))
	mux.HandleFunc("/"+vaultsPath+"{vault}/", s.other)
	return mux
}

func (s *sites) other(w http.ResponseWriter, r *http.Request) {
	id, vaults := r.PathValue("vault"), s.vaults()
	if i := slices.IndexFunc(vaults, func(v Vault) bool { return v.ID == id && id != s.first.ID }); i >= 0 {
		http.StripPrefix("/"+vaultsPath+id, s.siteOf(vaults[i])).ServeHTTP(w, r)
		return
	}
	s.siteOf(s.first).ServeHTTP(w, r) // which has nothing at that address
}

func (s *sites) siteOf(v Vault) http.Handler {
	site, ok := s.made.Load(place{v.ID, v.Dir})
	if !ok {
		site, _ = s.made.LoadOrStore(place{v.ID, v.Dir}, newSite(s, v))
	}
	return site.(http.Handler)
}

func (s *sites) vaults() []Vault {
	if s.machine == nil {
		return nil
	}
	return s.machine.Vaults()
}

func (s *sites) rootOf(id string) string {
	if id == s.first.ID {
		return s.root
	}
	return s.root + vaultsPath + id + "/"
}
