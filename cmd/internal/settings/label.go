package settings

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
)

// labelledOrigin is what a push tells the store about the project. The directory of a clone says
// nothing about it, and neither does a repository that it happens to lie in.
func (v *Vault) labelledOrigin() sync.Origin {
	r, _ := v.loadRecord() // without one, the project is where it was found
	p := v.home.projectAt(cmp.Or(r.Root, v.Root))
	if here, _ := loadIdentity(p.IdentityFile()); here.id != v.ID || paths.Exists(cloneFile(p.Root)) {
		return sync.Origin{}
	}
	o := v.syncOrigin()
	o.Label = p.label(o.Name)
	return o
}

// label prefers the name that the repository has on its host, which is the same in every checkout.
func (p *Project) label(originName string) string {
	address, _, _ := strings.Cut(originName, "\n")
	switch {
	case p.Global():
		return GlobalID
	case p.repo.top == "":
		return norm.NFC.String(filepath.Base(p.Root))
	case address == "" || filepath.IsAbs(address):
		address = strings.TrimSuffix(p.repo.anchor().top, ".git")
	}
	return path.Join(norm.NFC.String(path.Base(address)), p.below())
}
