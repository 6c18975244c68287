package settings

import (
	"fmt"
	"os"
	"time"

	"ohmem/fs"
	"ohmem/sync/hint"
)

// predecessor finds the vault that was last used for this project at this path.
func (p *Project) predecessor() (found *Vault, ok bool) {
	vaults, _ := p.home.recorded()
	var now origin
	var latest time.Time
	for _, v := range vaults {
		r, _ := v.loadRecord()
		info, err := os.Stat(v.recordFile())
		if err != nil || r.Root != p.Root || info.ModTime().Before(latest) {
			continue
		}
		if now.Kind == "" {
			now = p.origin()
		}
		if r.Mounted && mounted(p.Memory) || p.continues(r.Origin, now) {
			v.Project, v.placement = p, r.Placement
			found, latest = v, info.ModTime()
		}
	}
	return found, found != nil
}

// checkNew refuses to call a project new while git cannot say whether it is the one that had a vault
// at this path.
func (p *Project) checkNew() error {
	vaults, _ := p.home.recorded()
	for _, v := range vaults {
		if r, _ := v.loadRecord(); r.Root != p.Root || r.Origin.Kind != wholeHistory {
			continue
		}
		if now := p.origin(); now.Kind == unreadable {
			return hint.With(fmt.Errorf("%s had a vault, and git cannot tell whether it is still the same project: %s", p.Root, now.Reason),
				"%s; or, if it is the same project, copy %s to %s", gitRemedy(p.Root, now.Reason), v.copyFile(), p.IdentityFile())
		}
	}
	return nil
}

func mounted(memory string) bool {
	condition, err := fs.Inspect(memory)
	return err == nil && condition == fs.Mounted
}
